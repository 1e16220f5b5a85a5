package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.KeyBannedEvent;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.RateParser;
import dev.slidegate.internal.policy.ClosedKeys;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.store.Cause;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a key's own limit, pauses, bans and events do on every store. A store's test extends this.
 */
public abstract class KeyLimitLaws {
  protected Rig rig;

  /** A registry whose store follows the rig's manual clock. */
  protected abstract Rig newRig();

  /** How many random timelines each property is tried on. */
  protected abstract int seeds();

  @BeforeEach
  final void openRig() {
    rig = newRig();
  }

  @AfterEach
  final void closeRig() {
    rig.close();
  }

  private static String limitOf(RateLimiter limiter) {
    return limiter.usage("k").rates().stream()
        .map(rate -> rate.limit() + " " + rate.window())
        .collect(Collectors.joining(", "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SLIDING_WINDOW | 5/1m, 90/month       | 50/1m        | 50 1m, 90 month
      SLIDING_WINDOW | 5/1m, 2 concurrent   | 7/1s, 9/month | 7 1s, 5 1m, 9 month, 2 concurrent
      SLIDING_WINDOW | 5/1m, 2 concurrent   | 3 concurrent | 5 1m, 3 concurrent
      SLIDING_WINDOW | 5/1m, 90/month       | unlimited    | 9223372036854775807 month
      SLIDING_WINDOW | unlimited            | 1/1s         | 1 1s
      LEAKY_BUCKET   | 5/1s, 90/month       | 600/1m       | 600 1m, 90 month
      """)
  void anOverrideReplacesThePartsWithItsWindows(
      Algorithm algorithm, String limit, String override, String result) {
    Limiter limiter = rig.limiter(algorithm, limit);
    String before = limitOf(limiter);

    limiter.override("k", override, null);
    assertThat(limitOf(limiter)).isEqualTo(result);
    assertThat(limiter.inspect("k").source()).isEqualTo(LimitChoice.Source.OVERRIDE);
    assertThat(limiter.inspect("other").source()).isEqualTo(LimitChoice.Source.LIMIT);

    limiter.clearOverride("k");
    assertThat(limitOf(limiter)).isEqualTo(before);
  }

  @Test
  void anOverrideKeepsTheCountOutlivesAResetAndEndsOnTime() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "2/1d");
    assertThat(Rig.admitted(limiter, 9)).isEqualTo(2);
    limiter.override("k", "5/1d", Duration.ofHours(2));
    assertThat(Rig.admitted(limiter, 9)).isEqualTo(3);

    limiter.reset("k");
    rig.advance("119m");
    assertThat(Rig.admitted(limiter, 3)).isEqualTo(3);
    rig.advance("1m");
    assertThat(Rig.admitted(limiter, 1)).isZero();

    limiter.override("k", "9/1d", null);
    limiter.pause("k", Duration.ofHours(1));
    rig.registry.resetAll();
    assertThat(Rig.admitted(limiter, 9)).isEqualTo(2);
  }

  @Test
  void aSecondOverrideChangesItsWindowsAndTheFirstGoesOnForTheOthersUntilItsOwnEnd() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "2/1m, 10/1d, 100/month");
    limiter.override("k", "50/1m, 60/1d", Duration.ofHours(2));
    limiter.override("k", "70/1d", Duration.ofHours(1));
    limiter.override("k", "500/month", null);
    assertThat(limitOf(limiter)).isEqualTo("50 1m, 70 1d, 500 month");

    rig.advance("1h");
    assertThat(limitOf(limiter)).isEqualTo("50 1m, 10 1d, 500 month");
    rig.advance("1h");
    assertThat(limitOf(limiter)).isEqualTo("2 1m, 10 1d, 500 month");

    limiter.override("k", "5/1m, 20/1d", null);
    limiter.policy().overrides().remove("k", List.of("1d"));
    assertThat(limitOf(limiter)).isEqualTo("5 1m, 10 1d, 500 month");
    limiter.override("k", "unlimited", null);
    limiter.override("k", "7/1m", null);
    assertThat(limiter.inspect("k").next().appliedLimit()).hasToString("7/1m");
    limiter.clearOverride("k");
    assertThat(limitOf(limiter)).isEqualTo("2 1m, 10 1d, 100 month");
    assertThat(limiter.policy().overrides().isEmpty()).isTrue();
  }

  @ParameterizedTest
  @EnumSource(Algorithm.class)
  void aResetOfOneWindowLeavesTheOthersAndAPause(Algorithm algorithm) {
    Limiter limiter =
        rig.limiter(
            algorithm,
            algorithm == Algorithm.LEAKY_BUCKET ? "3/1h, 100/month" : "3/1h, 50/1d, 100/month");
    Limit limit = limiter.inspect("k").next().appliedLimit();
    Supplier<List<Long>> used =
        () -> limiter.usage("k").rates().stream().map(rate -> rate.used()).toList();
    long first = Rig.admitted(limiter, 9);
    assertThat(first).isPositive();

    limiter.policy().reset("k", limit, limit.rate(0));
    assertThat(used.get()).startsWith(0L, first).endsWith(first);
    rig.advance("1ms");
    assertThat(Rig.admitted(limiter, 9)).isEqualTo(first);

    limiter.pause("k", Duration.ofHours(1));
    limiter.policy().reset("k", limit, limit.quota());
    assertThat(used.get()).startsWith(first).endsWith(0L);
    assertThat(limiter.usage("k").closedUntil()).isNotNull();
  }

  /** A window counts the calls that were admitted while the key's limit had it. */
  @ParameterizedTest
  @EnumSource(names = {"SLIDING_LOG", "SLIDING_WINDOW"})
  void aLimitThatMovesKeepsThePromise(Algorithm algorithm) {
    for (int seed = 0; seed < seeds(); seed++) {
      Random random = new Random(seed);
      AlgorithmSettings counting = new AlgorithmSettings(algorithm, 5, Burst.DEFAULT);
      Supplier<String> text =
          () -> {
            String brief = (1 + random.nextInt(12)) + "/1s";
            String lasting = (5 + random.nextInt(40)) + "/7s";
            return List.of(brief, lasting, brief + ", " + lasting).get(random.nextInt(3));
          };
      Limiter limiter =
          rig.limiter(
              counting,
              text.get(),
              Map.of("pro", text.get(), "max", text.get()),
              PerKeySettings.DEFAULT);
      Map<Long, Ledger> ledgers = new HashMap<>();
      String own = null;
      String tier = null;
      List<String> overrides = new ArrayList<>();
      for (int step = 0; step < 200; step++) {
        switch (random.nextInt(16)) {
          case 0 -> own = random.nextBoolean() ? text.get() : null;
          case 1 -> tier = Arrays.asList("pro", "max", null).get(random.nextInt(3));
          case 2 -> {
            String latest = text.get();
            overrides.add(latest);
            limiter.override("k", latest, null);
          }
          case 3 -> {
            limiter.clearOverride("k");
            overrides.clear();
          }
          case 4 -> Rig.changeLimit(limiter, text.get());
          default -> rig.advance(random.nextInt(300) + "ms");
        }
        String name = limiter.policy().name();
        Rig.choose(
            limiter,
            new LimitChoice(
                own == null ? null : counting.limit(name, own), tier, BillingCalendar.UTC));
        Map<Long, Long> counts = new HashMap<>();
        String base = own != null ? own : limiter.policy().settings().limit(tier).toString();
        Stream.concat(Stream.of(base), overrides.stream())
            .flatMap(each -> RateParser.parse(each).rates().stream())
            .forEach(rate -> counts.put(rate.windowNanos(), rate.count()));
        long now = rig.time.nanos();
        LongPredicate fitsWithSlack =
            slack ->
                counts.keySet().stream()
                    .allMatch(
                        window ->
                            ledgers
                                    .computeIfAbsent(window, unused -> new Ledger())
                                    .inLast(window + slack * window / 5, now)
                                < counts.get(window));

        if (limiter.tryAcquire("k").allowed()) {
          assertThat(fitsWithSlack.test(0)).as("seed %d, step %d", seed, step).isTrue();
          counts.keySet().forEach(window -> ledgers.get(window).add(now, 1));
        } else {
          assertThat(fitsWithSlack.test(algorithm == Algorithm.SLIDING_LOG ? 0 : 1))
              .as("seed %d, step %d", seed, step)
              .isFalse();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"5/1h", "unlimited", "5/month", "5 concurrent"})
  void aClosedKeyRefusesEveryCallUntilItsTime(String limit) {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, limit);
    limiter.pause("k", Duration.ofMinutes(10));
    limiter.pause("k", Duration.ofMinutes(1));

    Decision refusal = limiter.tryAcquire("k", 0);
    assertThat(refusal.reason()).isEqualTo(Reason.LIMIT);
    assertThat(refusal.retryAfter()).isBetween(Duration.ofSeconds(570), Duration.ofMinutes(10));
    assertThat(limiter.usage("k").closedUntil())
        .isEqualTo(Instant.EPOCH.plus(refusal.retryAfter()));
    assertThat(limiter.policy().counts().rejections(Cause.PAUSED)).isOne();
    assertThat(limiter.tryAcquire("other").allowed()).isTrue();

    rig.advance("10m");
    assertThat(limiter.tryAcquire("k").allowed()).isTrue();
    assertThat(limiter.usage("k").closedUntil()).isNull();
  }

  @Test
  void resumingKeepsTheCountAndReleasesAWaiter() {
    Limiter limiter = rig.waiting(Algorithm.SLIDING_WINDOW, "3/1h", "5m");
    limiter.acquire("k");
    limiter.pause("k", Duration.ofMinutes(1));
    CompletableFuture<Decision> outlasts = limiter.acquireAsync("k");
    assertThat(outlasts).isNotDone();
    rig.advance("1m");
    assertThat(outlasts.join().waited()).hasMinutes(1);

    limiter.pause("k", Duration.ofMinutes(4));
    CompletableFuture<Decision> released = limiter.acquireAsync("k");
    limiter.resume("k");
    assertThat(released.join().remaining()).isZero();
  }

  private Limiter banning() {
    PerKeySettings.Ban ban =
        new PerKeySettings.Ban(
            RateParser.parse("3/1m").rates().get(0), Duration.ofMinutes(15).toNanos());
    return rig.limiter(
        AlgorithmSettings.of(Algorithm.SLIDING_LOG),
        "1/2m",
        Map.of(),
        new PerKeySettings(ban, List.of(), false, 1, false));
  }

  @Test
  void theThirdRefusalWithinAMinuteBansAndLaterCallsDoNotLengthenIt() {
    Limiter limiter = banning();
    Rig.admitted(limiter, 3);
    rig.advance("1m");
    Rig.admitted(limiter, 2);
    assertThat(limiter.usage("k").closedUntil()).isNull();

    Rig.admitted(limiter, 1);
    rig.advance("14m");
    assertThat(Rig.admitted(limiter, 20)).isZero();
    rig.advance("1m");
    assertThat(Rig.admitted(limiter, 1)).isOne();

    assertThat(limiter.policy().counts().rejections(Cause.BANNED)).isEqualTo(20);
    await().until(() -> !rig.events.isEmpty());
    assertThat(rig.events)
        .singleElement()
        .isInstanceOfSatisfying(
            KeyBannedEvent.class,
            event -> {
              assertThat(List.of(event.key(), event.until()))
                  .containsExactly("k", Instant.EPOCH.plusSeconds(16 * 60));
              assertThat(event.toString()).doesNotContain(" k ");
            });
  }

  @Test
  void aKeyThatHappensToBeCalledGlobalIsBannedLikeAnyOther() {
    Limiter limiter = banning();
    IntStream.range(0, 9).forEach(call -> limiter.tryAcquire("global"));

    assertThat(limiter.usage("global").closedUntil()).isNotNull();
  }

  @Test
  void sharedWindowsAndShadowPoliciesBanNobody() {
    Limiter limiter = banning();
    limiter.policy().outcomes().noteGlobalKey();
    for (String key : List.of("global", " ")) {
      IntStream.range(0, 9).forEach(call -> limiter.tryAcquire(key));
    }
    limiter.policy().live().changeInstance(change -> change.withMode(Mode.SHADOW));
    Rig.admitted(limiter, 9);

    assertThat(limiter.policy().closed().rows()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'50/1s, 10/month, 99 concurrent', 31d", "10/1h, 1h"})
  void aThresholdFiresOncePerPeriodAndAgainAfterAResetOrAChangedCount(String limit, String period) {
    Limiter limiter =
        rig.limiter(
            AlgorithmSettings.of(Algorithm.SLIDING_LOG),
            limit,
            Map.of(),
            new PerKeySettings(null, List.of(80, 100), false, 1, false));
    Rig.admitted(limiter, 7);
    Rig.admitted(limiter, 2);
    assertThat(nextEvent().percent()).isEqualTo(80);
    limiter.tryAcquire("k", 1);
    assertThat(nextEvent().percent()).isEqualTo(100);
    Rig.admitted(limiter, 5);

    limiter.reset("k");
    limiter.tryAcquire("k", 8);
    assertThat(nextEvent().usage().rates())
        .anyMatch(rate -> rate.limit() == 10 && rate.used() == 8);
    limiter.override("k", limit.replace("10/", "11/"), null);
    limiter.tryAcquire("k");
    assertThat(nextEvent().percent()).isEqualTo(80);
    rig.advance(period);
    limiter.tryAcquire("k", 9);
    assertThat(nextEvent().percent()).isEqualTo(80);
  }

  /** The one event that has come since the last. */
  private ThresholdReachedEvent nextEvent() {
    await().pollInterval(Duration.ofMillis(20)).until(() -> !rig.events.isEmpty());
    assertThat(rig.events).hasSize(1);
    return (ThresholdReachedEvent) rig.events.remove();
  }

  @Test
  void aLabelFromAListingLeadsBackToItsKeyHoweverLong() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1h");
    String key = "Bearer " + "x".repeat(900);
    limiter.tryAcquire(key);
    limiter.override(key, "2/1h", null);

    List<LabelledKey> found = limiter.policy().listedAs(limiter.labelled(key).label());
    assertThat(found).hasSize(1);
    assertThat(limiter.inspect(found.get(0).key()).usage().rates().get(0).remaining()).isOne();
    limiter.policy().reset(found.get(0).key());

    assertThat(limiter.tryAcquire(key, 2).allowed()).isTrue();
    assertThat(limiter.policy().listedAs("*** #00000000")).isEmpty();
  }

  @Test
  @Tag("heavy")
  void aPolicyHoldsTenThousandOverridesAndClosedKeys() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1h");
    ClosedKeys closed = limiter.policy().closed();
    Race.sum(
        10,
        thread -> {
          for (int key = thread; key < 10_000; key += 10) {
            limiter.override("key-" + key, "2/1h", null);
            closed.closeNow(
                limiter.labelled("key-" + key),
                Cause.BANNED,
                Duration.ofHours(1 + key).toNanos() / 2);
          }
          return 0;
        });

    limiter.override("key-7", "3/1h", null);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> limiter.override("k", "2/1h", null))
        .withMessageContaining("limit-from");
    closed.closeNow(limiter.labelled("k"), Cause.BANNED, Duration.ofMinutes(5).toNanos());
    await().untilAsserted(() -> assertThat(limiter.usage("key-0").closedUntil()).isNull());
    assertThat(closed.rows()).hasSize(10_000);
    assertThat(limiter.tryAcquire("k").allowed()).isFalse();
    rig.registry.resetAll();
  }
}
