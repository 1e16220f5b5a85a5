package dev.slidegate.internal.aop;

import static dev.slidegate.support.Contexts.passing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.support.App;
import dev.slidegate.support.Contexts;
import dev.slidegate.support.Rig;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Timeout(60)
class AnnotatedCallsTest {
  private static final String POLICIES =
      """
      quota=2/1m
      slidegate.policies.shared.limit=3/1m
      slidegate.policies.per-user.limit=1/1m
      slidegate.policies.per-user.key=#user
      slidegate.policies.paced.limit=1/1s
      slidegate.policies.paced.max-wait=1s
      slidegate.policies.failures.limit=2/1m
      slidegate.policies.failures.key=global
      slidegate.policies.failures.count=failures
      """;

  @EnableCaching(proxyTargetClass = true)
  static class Service {
    private final AtomicInteger bodies = new AtomicInteger();

    @Bean
    static ConcurrentMapCacheManager caches() {
      return new ConcurrentMapCacheManager();
    }

    int bodies() {
      return bodies.get();
    }

    @RateLimited("shared")
    void one() {}

    @RateLimited("Shared")
    void another() {}

    @RateLimited(limit = "2/1s")
    @RateLimited(limit = "3/1m")
    void repeated() {}

    @RateLimited("shared")
    @RateLimited("perUser")
    void both(String user) {}

    @RateLimited(value = "shared", key = "#from")
    @RateLimited(value = "shared", key = "#to")
    void transfer(String from, String to) {}

    @RateLimited(value = "shared", key = "#from")
    @RateLimited(value = "shared", key = "#to", fallback = "postponed")
    String swap(String from, String to) {
      return "swapped";
    }

    String postponed(String from, String to) {
      return "postponed";
    }

    @RateLimited(limit = "${quota}", key = "#p0", cost = "#rows", condition = "#rows < 100")
    void export(Object tenant, long rows) {}

    @RateLimited(limit = "1/1m", fallback = "queued")
    String submit(Runnable body) {
      body.run();
      return "done";
    }

    String queued(Runnable body, RateLimitExceededException refusal) {
      return "queued by " + refusal.policies();
    }

    @RateLimited(limit = "1/1m")
    @Cacheable("answers")
    public String cached() {
      return "answer";
    }

    @RateLimited("failures")
    void attempt(Runnable body) {
      body.run();
    }

    @RateLimited("failures")
    Mono<String> attemptLater(Mono<String> result) {
      return result;
    }

    @RateLimited("paced")
    CompletionStage<Integer> future() {
      return CompletableFuture.completedFuture(bodies.incrementAndGet());
    }

    @RateLimited("paced")
    Mono<Integer> mono() {
      return Mono.just(bodies.incrementAndGet());
    }

    @RateLimited("paced")
    Flux<Integer> flux() {
      return Flux.just(bodies.incrementAndGet());
    }

    @RateLimited(limit = "1/1m", fallback = "spare")
    Mono<Integer> monoOrSpare() {
      return Mono.just(bodies.incrementAndGet());
    }

    Mono<Integer> spare() {
      return Mono.just(-1);
    }
  }

  private interface Scenario {
    void play(Service service, ManualTimeSource time, Registry registry);
  }

  private static void with(String properties, Scenario scenario) {
    Contexts.with(POLICIES + properties, Service.class)
        .run(
            context ->
                scenario.play(
                    context.getBean(Service.class),
                    context.getBean(ManualTimeSource.class),
                    context.getBean(Registry.class)));
  }

  @Test
  void methodsThatNameOnePolicyShareIt() {
    with(
        "",
        (service, time, registry) ->
            assertThat(passing(2, service::one) + passing(2, service::another)).isEqualTo(3));
  }

  @Test
  void repeatedLimitsBothHold() {
    with(
        "",
        (service, time, registry) -> {
          assertThat(passing(3, service::repeated)).isEqualTo(2);
          time.advance(Duration.ofSeconds(2));
          assertThat(passing(1, service::repeated)).isEqualTo(1);
          assertThat(
                  catchThrowableOfType(RateLimitExceededException.class, service::repeated)
                      .policies())
              .containsExactly("Service.repeated-2");
        });
  }

  @Test
  void aThrottledUserDoesNotDrainTheSharedQuota() {
    with(
        "",
        (service, time, registry) -> {
          assertThat(passing(20, () -> service.both("a"))).isEqualTo(1);
          assertThat(passing(20, () -> service.both("b"))).isEqualTo(1);
          assertThat(registry.limiter("shared").peek("global").remaining()).isEqualTo(1);
        });
  }

  @Test
  void twoChargesOnOneKeyAreDecidedAsOne() {
    with(
        "",
        (service, time, registry) -> {
          service.transfer("a", "b");
          time.advance(Duration.ofSeconds(10));
          service.transfer("a", "a");

          assertThat(
                  catchThrowableOfType(
                          RateLimitExceededException.class, () -> service.transfer("a", "a"))
                      .decision()
                      .retryAfter())
              .isEqualTo(Duration.ofSeconds(60));
        });
  }

  @Test
  void aRequestThatIsOverCountsAsNone() {
    try (App app = new App("", PlacementTest.Whole.class)) {
      ServletRequestAttributes over =
          new ServletRequestAttributes(
              org.mockito.Mockito.mock(
                  HttpServletRequest.class,
                  call -> {
                    throw new IllegalStateException("The request object has been recycled");
                  }));
      over.requestCompleted();
      RequestContextHolder.setRequestAttributes(over);

      assertThat(passing(2, app.bean(PlacementTest.Whole.class)::first)).isEqualTo(1);
    } finally {
      RequestContextHolder.resetRequestAttributes();
    }
  }

  @Test
  void keyCostAndConditionComeFromArguments() {
    with(
        "",
        (service, time, registry) -> {
          assertThat(passing(3, () -> service.export(7, 2))).isEqualTo(1);
          assertThat(passing(3, () -> service.export(Optional.of("7"), 1))).isZero();
          assertThat(passing(3, () -> service.export(7, 0))).isEqualTo(3);
          assertThat(passing(3, () -> service.export(7, 100))).isEqualTo(3);
          assertThat(
                  passing(3, () -> service.export(null, 1))
                      + passing(3, () -> service.export(" ", 1)))
              .isEqualTo(2);
          assertThatIllegalArgumentException().isThrownBy(() -> service.export(7, -1));
          assertThatIllegalStateException()
              .isThrownBy(() -> service.export(new Object(), 1))
              .withMessageContaining("Service.export")
              .havingCause()
              .withMessageContaining("toString");
        });
  }

  @Test
  void aFallbackAnswersOnlyItsOwnRefusals() {
    with(
        "",
        (service, time, registry) -> {
          passing(3, service::one);

          assertThatThrownBy(() -> service.submit(service::one)).hasMessageContaining("shared");
          assertThat(service.submit(() -> {})).isEqualTo("queued by [Service.submit]");
        });
  }

  @Test
  void theLimitIsOutsideTheCache() {
    with("", (service, time, registry) -> assertThat(passing(3, service::cached)).isEqualTo(1));
  }

  @Test
  void outsideHttpANormalReturnOrARefusalIsNoFailure() {
    with(
        "",
        (service, time, registry) -> {
          assertThat(passing(9, () -> service.attempt(service::one))).isEqualTo(3);
          assertThat(service.attemptLater(Mono.just("ok")).repeat(4).count().block()).isEqualTo(5);
          assertThatThrownBy(() -> service.attempt(List.of()::clear))
              .isInstanceOf(UnsupportedOperationException.class);
          assertThatIllegalStateException()
              .isThrownBy(service.attemptLater(Mono.error(new IllegalStateException()))::block);

          assertThat(passing(1, () -> service.attempt(() -> {}))).isZero();
        });
  }

  static Stream<Named<Function<Service, CompletableFuture<Integer>>>> asynchronousCalls() {
    return Stream.of(
        Named.of("future", service -> service.future().toCompletableFuture()),
        Named.of("mono", service -> service.mono().toFuture()),
        Named.of("flux", service -> service.flux().single().toFuture()));
  }

  @ParameterizedTest
  @MethodSource("asynchronousCalls")
  void asynchronousMethodsWaitWithoutAThreadAndFailThroughTheirResult(
      Function<Service, CompletableFuture<Integer>> call) {
    with(
        "",
        (service, time, registry) -> {
          assertThat(call.apply(service)).isCompletedWithValue(1);
          call.apply(service).cancel(false);
          assertThat(registry.limiter("paced").policy().waiting()).isZero();
          CompletableFuture<Integer> waiting = call.apply(service);
          CompletableFuture<Integer> refused = call.apply(service);

          assertThatThrownBy(refused::join).hasCauseInstanceOf(RateLimitExceededException.class);
          assertThat(service.bodies()).isEqualTo(1);
          time.advance(Duration.ofSeconds(1));
          assertThat(waiting.join()).isEqualTo(2);
        });
  }

  @Test
  void eachSubscriptionIsChargedAndRunsEitherTheBodyOrTheFallback() {
    with(
        "",
        (service, time, registry) -> {
          Mono<Integer> answer = service.monoOrSpare();

          assertThat(service.bodies()).isZero();
          assertThat(answer.repeat(1).collectList().block()).containsExactly(1, -1);
          assertThat(service.bodies()).isEqualTo(1);
        });
  }

  @Test
  void onePropertyTurnsEverythingOff() {
    with(
        "slidegate.enabled=false\nslidegate.store=redis",
        (service, time, registry) -> {
          assertThat(passing(9, service::repeated)).isEqualTo(9);
          assertThat(Rig.admitted(registry.limiter("shared"), 9)).isEqualTo(9);
          assertThat(registry.limiter("shared").acquire("k").allowed()).isTrue();
        });
  }

  @Test
  void aShadowPolicyNeverRefusesCodeOrFailsACall() {
    with(
        "slidegate.policies.per-user.mode=shadow\nslidegate.policies.per-user.key=#user.trim()",
        (service, time, registry) -> {
          Limiter limiter = registry.limiter("per-user");

          assertThat(Rig.admitted(limiter, 3)).isEqualTo(3);
          assertThat(limiter.acquire("k").allowed()).isTrue();
          assertThat(limiter.policy().counts().shadowRejections()).isEqualTo(3);
          assertThat(passing(1, () -> service.both(null))).isEqualTo(1);
        });
  }

  @Test
  void closingTheContextReleasesWaiters() {
    List<CompletableFuture<Integer>> calls = new ArrayList<>();
    with(
        "",
        (service, time, registry) ->
            Stream.generate(service::future)
                .limit(2)
                .forEach(call -> calls.add(call.toCompletableFuture())));

    assertThatThrownBy(calls.get(1)::join).hasMessageContaining("shutting down");
  }

  @Test
  void annotationsThatMeetOnOneKeyKeepTheirFallbacks() {
    with(
        "",
        (service, time, registry) ->
            assertThat(List.of(service.swap("a", "a"), service.swap("a", "a")))
                .containsExactly("swapped", "postponed"));
  }

  @Test
  void aFailingTierRefusesCodeOnlyWhenEnforced() {
    with(
        """
    slidegate.policies.tiered.limit=1/1m
    slidegate.policies.tiered.mode=shadow
    slidegate.policies.tiered.tier=#key.substring(5)
    slidegate.policies.tiered.tiers.pro=2/1m
    """,
        (service, time, registry) -> {
          Limiter limiter = registry.limiter("tiered");
          assertThat(List.of(limiter.tryAcquire("k"), limiter.acquire("k"), limiter.peek("k")))
              .allMatch(Decision::allowed);
          assertThat(limiter.policy().counts().shadowRejections()).isOne();

          limiter.policy().live().changeInstance(change -> change.withMode(Mode.ENFORCE));
          assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.STORE);
        });
  }
}
