package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Permit;
import dev.slidegate.Reason;
import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code notify-at} follows settled usage, and a guess is no fact, on every store. */
public abstract class ThresholdLaws {
  private static final BillingCalendar GUESS = new BillingCalendar(ZoneOffset.UTC, 1, 0, true);
  private static final BillingCalendar FIFTEENTH = new BillingCalendar(ZoneOffset.UTC, 15, 0);

  @AutoClose protected Rig rig;
  private Limiter limiter;

  protected abstract Rig newRig();

  @BeforeEach
  void start() {
    rig = newRig();
    rig.advanceNanos(
        BillingCalendar.UTC.boundaryAfter(Rate.Kind.MONTH, rig.time.nanos()) - rig.time.nanos());
    limiter = notifying("1000/month");
  }

  private Limiter notifying(String limit) {
    PerKeySettings.Ban ban =
        new PerKeySettings.Ban(
            new Rate(3, Duration.ofMinutes(1).toNanos()), Duration.ofHours(1).toNanos());
    return rig.limiter(
        AlgorithmSettings.of(Algorithm.SLIDING_WINDOW),
        limit,
        Map.of("burst", "10/1m"),
        new PerKeySettings(ban, List.of(80, 100), false, Duration.ofHours(1).toNanos(), false));
  }

  /** An event about another key comes after all that earlier calls have caused. */
  private List<Integer> percents() {
    String last = UUID.randomUUID().toString();
    limiter.usage("k");
    limiter.usage("k");
    limiter.charge(last, 800);
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .until(() -> events(last).findAny().isPresent());
    return events("k").map(ThresholdReachedEvent::percent).toList();
  }

  private Stream<ThresholdReachedEvent> events(String key) {
    return rig.events.stream()
        .filter(ThresholdReachedEvent.class::isInstance)
        .map(ThresholdReachedEvent.class::cast)
        .filter(event -> event.key().equals(key));
  }

  @Test
  void anEstimateReachesNoThresholdAndTheTrueCrossingDoes() {
    Permit open = limiter.reserve("k", 900);
    limiter.tryAcquire("k", 10);
    limiter.reserve("k", 5).settle(10);
    assertThat(percents()).isEmpty();

    open.settle(20);
    limiter.tryAcquire("k", 759);
    assertThat(percents()).isEmpty();

    limiter.tryAcquire("k", 1);
    assertThat(percents()).containsExactly(80);
    assertThat(events("k").map(ThresholdReachedEvent::window)).containsExactly("month");
  }

  @Test
  void aLargeCallThatIsRefusedReachesTheWholeOnlyOnceNearlyAllIsSettled() {
    limiter.tryAcquire("k", 200);
    assertThat(limiter.tryAcquire("k", 900).allowed()).isFalse();
    assertThat(percents()).isEmpty();

    limiter.tryAcquire("k", 750);
    assertThat(percents()).containsExactly(80);
    assertThat(limiter.tryAcquire("k", 51).allowed()).isFalse();
    assertThat(percents()).containsExactly(80, 100);
  }

  @Test
  void settlingAndChargingReachThresholds() {
    limiter.reserve("k", 1).settle(950);
    assertThat(percents()).containsExactly(80);

    limiter.charge("k", 50);
    assertThat(percents()).containsExactly(80, 100);
  }

  @Test
  void aTierWithOnlyAShorterWindowAndTheSharedKeyReachNone() {
    Rig.choose(limiter, new LimitChoice(null, "burst", BillingCalendar.UTC));
    assertThat(Rig.admitted(limiter, 10)).isEqualTo(10);
    limiter.tryAcquire("", 1000);

    assertThat(percents()).isEmpty();
    assertThat(events(Policy.NO_KEY)).isEmpty();
  }

  @Test
  void underAGuessARefusalIsTheApplicationsFaultAndNothingFollowsFromIt() {
    Rig.choose(limiter, new LimitChoice(null, null, BillingCalendar.UTC, true, null));
    assertThat(limiter.tryAcquire("k", 1000).allowed()).isTrue();

    assertThat(Stream.of(1, 1, 1, 1, 2000).map(cost -> limiter.tryAcquire("k", cost)))
        .allSatisfy(
            refusal -> {
              assertThat(refusal.reason()).isEqualTo(Reason.STORE);
              assertThat(refusal.retryAfter())
                  .isBetween(Duration.ofSeconds(1), Duration.ofSeconds(5));
            });
    assertThat(limiter.peek("k").reason()).isEqualTo(Reason.STORE);
    assertThat(limiter.usage("k").degraded()).isTrue();
    assertThat(limiter.usage("k").closedUntil()).isNull();
    assertThat(percents()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2d, 12", "20d, 25"})
  void aPeriodOpenedOnAGuessTakesItsTrueEndAndKeepsItsCount(String after, long daysLeft) {
    rig.advance(after);
    Rig.choose(limiter, new LimitChoice(null, null, GUESS, true, null));
    limiter.tryAcquire("k", 600);

    Rig.choose(limiter, new LimitChoice(null, null, FIFTEENTH));
    assertThat(limiter.tryAcquire("k", 400).remaining()).isZero();
    Duration left = limiter.tryAcquire("k").retryAfter();
    assertThat(left.toDays()).isBetween(daysLeft - 3, daysLeft);
    assertThat(
            Instant.EPOCH
                .plusNanos(rig.time.nanos())
                .plus(left)
                .atZone(ZoneOffset.UTC)
                .getDayOfMonth())
        .isEqualTo(15);
    rig.time.advance(left);
    assertThat(limiter.tryAcquire("k", 1000).allowed()).isTrue();
  }

  @Test
  void underAnUnlimitedOverrideTheMonthGoesOnCounting() {
    Limiter plain = rig.limiter(Algorithm.SLIDING_WINDOW, "20/1s, 30/month");
    Rig.admitted(plain, 10);
    plain.override("k", "unlimited", null);
    assertThat(Rig.admitted(plain, 50)).isEqualTo(50);

    plain.clearOverride("k");
    assertThat(plain.usage("k").rates()).extracting(Usage.Rate::used).containsExactly(10L, 60L);
  }
}
