package dev.slidegate.internal.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.support.App;
import dev.slidegate.support.Contexts;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** A key's own limit and calendar, from properties and beans. */
@ExtendWith(OutputCaptureExtension.class)
class LimitLookupTest {
  @AutoClose private final Warnings warnings = new Warnings();

  private static final String PLANS =
      """
      slidegate.policies.api.limit=2/1h, 9 concurrent
      slidegate.policies.api.key=#tenant
      slidegate.policies.api.limit-from=@accounts.limit(#key)
      slidegate.policies.api.tier=@accounts.tier(#key)
      slidegate.policies.api.tiers.pro=4/1h
      """;

  public static class Accounts {
    final Map<String, Object> values = new ConcurrentHashMap<>();

    public Object limit(String key) {
      return get("limit");
    }

    public Object tier(String key) {
      return get("tier");
    }

    public Object get(String name) {
      return values.get(name) instanceof Supplier<?> supplier ? supplier.get() : values.get(name);
    }
  }

  static class Api {
    @RateLimited("api")
    public void call(String tenant) {}
  }

  private static void run(
      String properties, BiConsumer<Map<String, Object>, ApplicationContext> test) {
    Accounts accounts = new Accounts();
    Contexts.with(properties, Api.class)
        .withBean("accounts", Accounts.class, () -> accounts)
        .run(context -> test.accept(accounts.values, context));
  }

  /** What a fresh key may do, which an annotation and the Java API must agree on. */
  private static long allowance(ApplicationContext context) {
    RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("api");
    limiter.reset("k");
    long annotated = Contexts.passing(9, () -> context.getBean(Api.class).call("k"));
    assertThat(limiter.usage("k").rates().get(0).limit()).isEqualTo(annotated);
    return annotated;
  }

  @Test
  void limitFromComesBeforeTheTierAndTheTierBeforeTheLimit() {
    run(
        PLANS,
        (values, context) -> {
          assertThat(allowance(context)).isEqualTo(2);
          values.put("tier", CompletableFuture.completedFuture("pro"));
          assertThat(allowance(context)).isEqualTo(4);
          for (Object six :
              List.of(
                  "6/1h",
                  " 6 PER hour ",
                  6,
                  6L,
                  new BigDecimal("6.0"),
                  "6",
                  Optional.of(6),
                  Mono.just("6/1d"),
                  CompletableFuture.completedStage(6))) {
            values.put("limit", six);
            assertThat(allowance(context)).as("%s", six).isEqualTo(6);
          }
          values.put("limit", Mono.empty());
          assertThat(allowance(context)).isEqualTo(4);
        });
  }

  private static final Object NO_DATABASE = (Supplier<Object>) LimitLookupTest::noDatabase;

  private static Object noDatabase() {
    throw new IllegalStateException("No database");
  }

  private static void advance(ApplicationContext context, long millis) {
    context.getBean(ManualTimeSource.class).advance(Duration.ofMillis(millis));
  }

  @Test
  void nonsenseLeavesAKeyItsLastKnownLimitWithOneWarningAMinute() {
    run(
        PLANS,
        (values, context) -> {
          values.putAll(Map.of("tier", "pro", "limit", 6));
          assertThat(allowance(context)).isEqualTo(6);
          for (Object nonsense :
              List.of(
                  "lots",
                  "",
                  "5/15",
                  -1,
                  1.5,
                  1e13,
                  true,
                  "9".repeat(5000),
                  NO_DATABASE,
                  Mono.error(new IOException()))) {
            values.put("limit", nonsense);
            advance(context, 1000);
            assertThat(allowance(context)).isEqualTo(6);
          }
          assertThat(warnings.toString())
              .containsOnlyOnce("Policy api could not look up the limit");
        });
  }

  @Test
  void afterAFailureOneCallASecondAsksAgainAndTheOthersDoNotWaitForIt() {
    run(
        PLANS,
        (values, context) -> {
          RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("api");
          values.put("limit", "100000/month");
          limiter.tryAcquire("k", 5003);
          AtomicInteger asked = new AtomicInteger();
          values.put(
              "limit", (Supplier<Object>) () -> asked.incrementAndGet() > 0 ? noDatabase() : null);
          for (int call = 0; call < 30; call++) {
            assertThat(limiter.tryAcquire("k").limit()).isEqualTo(100_000);
            advance(context, 100);
          }
          assertThat(asked).hasValue(3);

          CompletableFuture<Object> slow = new CompletableFuture<>();
          values.put("limit", slow);
          CompletableFuture<Decision> asking =
              CompletableFuture.supplyAsync(() -> limiter.tryAcquire("k"));
          await().until(() -> slow.getNumberOfDependents() > 0);
          advance(context, 4000);
          assertThat(limiter.tryAcquire("k").allowed()).isTrue();
          slow.complete("200000/month");
          assertThat(asking.join().limit()).isEqualTo(200_000);
        });
  }

  @Test
  void aRefusalUnderAGuessIsTheStoresAndBansNobody() {
    run(
        PLANS + "slidegate.policies.api.ban-after=2/1m\nslidegate.policies.api.ban-for=1h",
        (values, context) -> {
          RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("api");
          values.put("limit", NO_DATABASE);
          assertThat(Rig.admitted(limiter, 9)).isEqualTo(2);
          assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.STORE);
          assertThat(limiter.tryAcquire("k").retryAfter())
              .isBetween(Duration.ofSeconds(1), Duration.ofSeconds(59));
          assertThat(limiter.usage("k"))
              .extracting(Usage::degraded, Usage::closedUntil)
              .containsExactly(true, null);
          values.put("limit", 6);
          advance(context, 1000);
          assertThat(Rig.admitted(limiter, 9)).isEqualTo(4);
          assertThat(limiter.usage("k").degraded()).isFalse();
        });
  }

  @Test
  void aPeriodThatWasOpenedOnAGuessTakesItsTrueEndAndKeepsItsCount() {
    run(
        "slidegate.policies.api.limit=3/month\nslidegate.policies.api.billing-day=@accounts.get('day')",
        (values, context) -> {
          RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("api");
          context.getBean(ManualTimeSource.class).advanceTo(Instant.parse("2027-01-20T00:00:00Z"));
          values.put("day", NO_DATABASE);
          limiter.tryAcquire("k");
          values.put("day", 15);
          advance(context, 1000);
          assertThat(Rig.admitted(limiter, 9)).isEqualTo(2);
          assertThat(limiter.usage("k").rates().get(0).periodEnd())
              .isEqualTo("2027-02-15T00:00:00Z");
        });
  }

  @Test
  void anAsynchronousLimitFromThatAnswersLeavesTheTierUnasked() {
    run(
        PLANS,
        (values, context) -> {
          AtomicInteger asked = new AtomicInteger();
          values.putAll(
              Map.of("limit", Mono.just(6), "tier", (Supplier<Object>) asked::incrementAndGet));
          assertThat(allowance(context)).isEqualTo(6);
          assertThat(asked).hasValue(0);
        });
  }

  @RestController
  static class Support {
    private final WindowRegistry registry;

    Support(WindowRegistry registry) {
      this.registry = registry;
    }

    @GetMapping("/limit-of/{tenant}")
    String limit(@PathVariable String tenant) {
      return Long.toString(registry.limiter("api").usage(tenant).rates().get(0).limit());
    }

    @ExceptionHandler
    String failed(IllegalStateException e) {
      return e.getMessage();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TOMCAT", "JETTY"})
  void theUsageOfAnotherKeyDoesNotGoByTheReadersPlan(App.Server server) {
    String byRequest =
        """
      slidegate.policies.api.paths=/**
      slidegate.policies.api.limit=20/1h
      slidegate.policies.api.key=header:Tenant
      slidegate.policies.api.tier=#request.getHeader('Plan')
      slidegate.policies.api.tiers.pro=1000/1h
      """;
    try (App app = new App(server, byRequest, Support.class)) {
      assertThat(app.get("/limit-of/acme", "Tenant", "acme", "Plan", "pro").body())
          .isEqualTo("1000");
      assertThat(app.get("/limit-of/acme", "Tenant", "support", "Plan", "free").body())
          .isEqualTo("1000");
      assertThat(app.get("/limit-of/unseen", "Tenant", "support", "Plan", "free").body())
          .contains("needs a request of the key's owner");
    }
  }

  @Test
  void anUnlistedTierWarnsOnce(CapturedOutput log) {
    run(
        PLANS,
        (values, context) -> {
          values.put("tier", "prp");

          assertThat(Contexts.passing(9, () -> context.getBean(Api.class).call("k"))).isEqualTo(2);
          assertThat(log)
              .containsOnlyOnce("The tier of policy api gave \"prp\"")
              .contains("Did you mean pro?");
        });
  }

  @Test
  void aLookUpThatNeedsARequestThrowsOutsideOne() {
    run(
        "slidegate.policies.api.limit=2/1h\nslidegate.policies.api.limit-from=#request?.getHeader('Plan')",
        (values, context) -> {
          Limiter limiter = context.getBean(Registry.class).limiter("api");

          assertThatIllegalStateException()
              .isThrownBy(() -> limiter.usage("k"))
              .withMessageContaining("needs a request");
          assertThatIllegalStateException().isThrownBy(() -> limiter.reserve("k", 1));
          assertThat(limiter.peek("k").remaining()).isEqualTo(2);
          assertThat(limiter.inspect("k").source()).isEqualTo(LimitChoice.Source.UNKNOWN);
        });
  }

  @Test
  void aKeyHasItsOwnZoneAndBillingDayOrElseTheDefaults() {
    String monthly =
        """
        slidegate.policies.api.limit=1 per Month
        slidegate.policies.api.zone=@accounts.get(#key + ' zone')
        slidegate.policies.api.billing-day=@accounts.get(#key + ' day')
        """;
    run(
        monthly,
        (values, context) -> {
          values.putAll(
              Map.of(
                  "a zone",
                  ZoneId.of("Asia/Kolkata"),
                  "a day",
                  15,
                  "b zone",
                  "asia/tokyo",
                  "c zone",
                  "Mars",
                  "c day",
                  40));
          context.getBean(ManualTimeSource.class).advanceTo(Instant.parse("2027-01-10T00:00:00Z"));
          RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("api");

          assertThat(
                  Stream.of("a", "b", "c")
                      .peek(limiter::tryAcquire)
                      .map(key -> limiter.usage(key).rates().get(0).resetAfter()))
              .containsExactly(
                  Duration.parse("P4DT18H30M"), Duration.parse("P21DT15H"), Duration.ofDays(22));
          assertThat(warnings.toString()).contains("could not look up the zone or billing-day");
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      zone=Europe/Berlim                | Did you mean Europe/Berlin?
      zone=#request.locale              | no such argument or variable
      billing-day=32                    | from 1 to 31
      limit-from=@nobody.of(#key)       | no bean of that name
      ban-after=20/1m                   | nobody would be banned
      ban-after=20/month;ban-for=1m     | not one count of refusals
      ban-after=20/1m;ban-for=0s        | no time at all
      notify-at=0.8                     | whole percentages
      notify-at=80%, 120%               | from 1 to 100
      notify-at=80%;algorithm=leaky-bucket;max-wait=0s | nothing to measure
          max-hold=5                        | no time unit
      final-cost=#result.               | does not parse
      """)
  void aMistakeStopsTheStart(String settings, String message) {
    String prefix = "slidegate.policies.api.";
    Contexts.with(prefix + "limit=1/1m\n" + prefix + settings.replace(";", "\n" + prefix))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining(prefix)
                    .hasMessageContaining(message));
  }
}
