package dev.slidegate.support;

import static dev.slidegate.internal.limit.Algorithm.FIXED_WINDOW;
import static dev.slidegate.internal.limit.Algorithm.LEAKY_BUCKET;
import static dev.slidegate.internal.limit.Algorithm.SLIDING_LOG;
import static dev.slidegate.internal.limit.Algorithm.SLIDING_WINDOW;
import static dev.slidegate.internal.limit.Algorithm.TOKEN_BUCKET;
import static dev.slidegate.support.Rig.admitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.Decision;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.waiting.WaitSettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What every algorithm does on every store. A store's test extends this. */
public abstract class StoreLaws {
  protected Rig rig;

  /** A registry whose store follows the rig's manual clock. */
  protected abstract Rig newRig();

  /** The finest time that the store tells apart. */
  protected abstract long tickNanos();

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

  @ParameterizedTest
  @EnumSource
  void aLimitOfOneAdmitsOneAndAnotherAfterRetryAfter(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "1/10s");

    Decision first = limiter.tryAcquire("k");
    Decision second = limiter.tryAcquire("k");

    assertThat(first)
        .extracting(
            Decision::allowed,
            Decision::limit,
            Decision::remaining,
            Decision::retryAfter,
            Decision::reason)
        .containsExactly(true, 1L, 0L, Duration.ZERO, null);
    assertThat(second)
        .extracting(Decision::allowed, Decision::retryAfter, Decision::reason)
        .containsExactly(false, Duration.ofSeconds(10), Reason.LIMIT);
    assertThat(limiter.tryAcquire("other").allowed()).isTrue();
    rig.advance("10s");
    assertThat(admitted(limiter, 2)).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void aCostAboveTheLimitIsRefusedForGoodAndChargesNothing(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "5/60s");

    assertThat(limiter.tryAcquire("k", 6))
        .extracting(Decision::reason, Decision::retryAfter)
        .containsExactly(Reason.COST, Duration.ZERO);
    assertThat(limiter.tryAcquire("k", Long.MAX_VALUE).reason()).isEqualTo(Reason.COST);
    assertThat(limiter.tryAcquire("k", 5).allowed()).isTrue();
    assertThat(limiter.tryAcquire("k", 0).allowed()).isTrue();
    assertThatIllegalArgumentException().isThrownBy(() -> limiter.tryAcquire("k", -1));
  }

  @ParameterizedTest
  @EnumSource
  void aCountOfZeroRefusesEverything(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "1/1s");
    limiter.tryAcquire("k");
    Rig.changeLimit(limiter, "0/1s");

    assertThat(admitted(limiter, 3)).isZero();
    assertThat(limiter.tryAcquire("fresh").allowed()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void peekSpendsAndCreatesNothingAndResetForgetsOneKey(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "3/1m");

    assertThat(limiter.peek("k"))
        .extracting(Decision::allowed, Decision::remaining)
        .containsExactly(true, 3L);
    assertThat(limiter.policy().local().keys()).isZero();
    limiter.tryAcquire("k", 3);
    limiter.tryAcquire("other", 3);
    assertThat(limiter.peek("k"))
        .extracting(Decision::allowed, Decision::remaining)
        .containsExactly(false, 0L);

    limiter.reset("k");
    assertThat(limiter.tryAcquire("k", 3).allowed()).isTrue();
    assertThat(limiter.tryAcquire("other").allowed()).isFalse();
    rig.registry.resetAll();
    assertThat(limiter.tryAcquire("other").allowed()).isTrue();
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void aRefusalByOneRateCostsNothingUnderAnother(Algorithm algorithm) {
    for (String rates : List.of("10/1m, 30/30d", "30/30d, 10/1m")) {
      Limiter limiter = rig.limiter(algorithm, rates);

      assertThat(admitted(limiter, 31)).isEqualTo(10);
      assertThat(limiter.inspect("k").next().remaining(1)).isEqualTo(20);
    }
  }

  @Test
  void eachRateTellsItsOwnWaitOrElseWhenItsOldestPermitLeaves() {
    Limiter limiter = rig.limiter(SLIDING_LOG, "3/10s, 4/1m, 9/1h");
    for (int call = 0; call < 3; call++) {
      limiter.tryAcquire("k");
      rig.advance("1s");
    }

    assertThat(resetSeconds(limiter, 3)).containsExactly(9L, 58L, 3597L);
    assertThat(resetSeconds(limiter, 0)).containsExactly(7L, 57L, 3597L);
    rig.advance("10s");
    assertThat(resetSeconds(limiter, 2)).containsExactly(0L, 47L, 3587L);
  }

  private LongStream resetSeconds(Limiter limiter, long cost) {
    StoreDecision decision = rig.charge(cost, limiter).decision(0);
    return IntStream.range(0, 3)
        .mapToLong(rate -> TimeUnit.NANOSECONDS.toSeconds(decision.resetNanos(rate)));
  }

  @Test
  void aBucketKeepsWhatALaterCallSpentOfARefund() {
    Limiter limiter = rig.limiter(TOKEN_BUCKET, "10/10s");
    rig.advance("5s");
    Admission held = rig.charge(6, limiter);
    rig.advance("2s");
    limiter.tryAcquire("k", 5);

    held.withdraw();

    assertThat(limiter.peek("k").remaining()).isEqualTo(5);
  }

  @Test
  void overlappingCallsThatAreAllGivenBackLeaveNothingInABucket() {
    Limiter limiter = rig.limiter(TOKEN_BUCKET, "10/1s");
    Queue<Admission> running = new ArrayDeque<>();
    for (int call = 0; call < 600; call++) {
      Admission admission = rig.charge(1, limiter);
      assertThat(admission.allowed()).as("call %d", call).isTrue();
      running.add(admission);
      rig.advance("10ms");
      if (running.size() == 8) {
        running.remove().withdraw();
      }
    }
    running.forEach(Admission::withdraw);

    assertThat(limiter.peek("k").remaining()).isEqualTo(10);
  }

  @Test
  void aRefundGrantsABucketNoSecondBurst() {
    Limiter limiter = rig.limiter(TOKEN_BUCKET, "10/10s");
    Admission slow = rig.charge(10, limiter);
    rig.advance("9s");
    assertThat(rig.charge(9, limiter).allowed()).isTrue();

    slow.withdraw();

    assertThat(admitted(limiter, 10)).isOne();
  }

  @Test
  void aCallThatEndsAtOnceIsNotLostAmongABucketsOpenOnes() {
    Limiter limiter = rig.limiter(TOKEN_BUCKET, "10/10s");
    Admission first = rig.charge(5, limiter);
    rig.advance("4s");
    limiter.tryAcquire("k", 6);
    Admission last = rig.charge(1, limiter);

    first.withdraw();
    last.withdraw();

    assertThat(limiter.peek("k").remaining()).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource(names = {"TOKEN_BUCKET", "LEAKY_BUCKET"})
  void aBucketOwesAtMostOneWindowBeyondItsCapacity(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "10/10s");
    limiter.tryAcquire("k", 3);

    limiter.charge("k", 1000);

    assertThat(limiter.usage("k").rates().get(0).used()).isEqualTo(20);
  }

  @Test
  void aBucketDrainsAtTheRateOfItsLatestCall() {
    Limiter limiter = rig.limiter(TOKEN_BUCKET, "100/10s");
    limiter.tryAcquire("k");
    Rig.changeLimit(limiter, "10/10s");
    limiter.tryAcquire("k", 9);
    rig.advance("4s");
    limiter.policy().store().sweep();

    assertThat(limiter.peek("k").remaining()).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void aRefusalByOnePolicyCostsNothingUnderAnother(Algorithm algorithm) {
    Limiter wide = rig.limiter(algorithm, "10/1m");
    Limiter narrow = rig.limiter(SLIDING_LOG, "1/1m");
    narrow.tryAcquire("k");

    assertThat(rig.charge(1, wide, narrow).toException().policies())
        .containsExactly(narrow.policy().name());
    assertThat(rig.charge(1, narrow, wide).allowed()).isFalse();

    assertThat(wide.tryAcquire("k", 10).allowed()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aPermitThatIsGivenBackIsFreeAgain(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "3/1m");
    Admission held = rig.charge(3, limiter);
    rig.advance("1s");
    assertThat(admitted(limiter, 1)).isZero();

    held.withdraw();
    held.withdraw();

    assertThat(limiter.tryAcquire("k", 3).allowed()).isTrue();
    assertThat(admitted(limiter, 1)).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aPermitGivenBackAfterExpiryOrResetGoesNowhere(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "2/1m");
    Admission expired = rig.charge(2, limiter);
    rig.advance("1m");
    Admission wiped = rig.charge(2, limiter);
    expired.withdraw();
    assertThat(admitted(limiter, 1)).isZero();

    limiter.reset("k");
    limiter.tryAcquire("k", 2);
    wiped.withdraw();
    assertThat(admitted(limiter, 1)).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void aChangedLimitKeepsTheCountOfTheSameWindowOnly(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "2/1h");
    assertThat(admitted(limiter, 3)).isEqualTo(2);

    Rig.changeLimit(limiter, "2/1h");
    assertThat(admitted(limiter, 1)).isZero();
    Rig.changeLimit(limiter, "50/1h");
    assertThat(admitted(limiter, 60)).isEqualTo(48);
    Rig.changeLimit(limiter, "4/1m");
    assertThat(admitted(limiter, 5)).isEqualTo(4);
    Rig.changeLimit(limiter, "10/1h");
    assertThat(limiter.tryAcquire("k"))
        .extracting(Decision::allowed, Decision::remaining)
        .containsExactly(false, 0L);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "FIXED_WINDOW", "TOKEN_BUCKET"})
  void hugeCountsAreExactToTheUnit(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "5,000,000,000/1d");

    assertThat(limiter.tryAcquire("k", 4_999_999_999L).remaining()).isEqualTo(1);
    assertThat(admitted(limiter, 2)).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void aBurstAcrossABoundaryIsAdmittedOnce(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "1000/1s");
    rig.advance("900ms");
    long before = admitted(limiter, 1000);
    rig.advance("200ms");

    assertThat(before + admitted(limiter, 1000)).isEqualTo(1000);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void aClientThatKeepsRetryingGetsBackIn(Algorithm algorithm) {
    assertThat(admittedSteps(rig.limiter(algorithm, "2/4s"), 12, "1s"))
        .containsExactly(0, 1, 4, 5, 8, 9);
  }

  @Test
  void aFullBucketPassesMoreInOneWindowThanALog() {
    assertThat(admittedSteps(rig.limiter(SLIDING_LOG, "3/60s"), 6, "10s")).containsExactly(0, 1, 2);
    assertThat(admittedSteps(rig.limiter(TOKEN_BUCKET, "3/60s"), 6, "10s"))
        .containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void tokensArriveContinuously() {
    Limiter limiter = rig.limiter(TOKEN_BUCKET, "10/1s");
    limiter.tryAcquire("k", 10);
    rig.advance("300ms");

    assertThat(admitted(limiter, 10)).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "25, 25", "2s, 20", "500ms, 5"})
  void burstIsTheBucketsCapacity(String burst, long capacity) {
    Limiter limiter =
        rig.limiter(
            new AlgorithmSettings(TOKEN_BUCKET, 1, Burst.parse(burst)),
            "10/1s",
            WaitSettings.DEFAULT);

    assertThat(limiter.tryAcquire("k", capacity + 1).reason()).isEqualTo(Reason.COST);
    assertThat(admitted(limiter, 30)).isEqualTo(capacity);
    rig.advance("1h");
    assertThat(admitted(limiter, 30)).isEqualTo(capacity);
  }

  @Test
  void aFixedWindowTurnsAtMultiplesOfItsLength() {
    Limiter limiter = rig.limiter(FIXED_WINDOW, "2/20s");
    rig.advance("19s");

    assertThat(admitted(limiter, 3)).isEqualTo(2);
    assertThat(limiter.tryAcquire("k").retryAfter()).isEqualTo(Duration.ofSeconds(1));
    rig.advance("1s");
    assertThat(admitted(limiter, 3)).isEqualTo(2);
  }

  @Test
  void aLeakyCallHoldsTheNextBackByItsCost() {
    Limiter limiter = rig.limiter(LEAKY_BUCKET, "5/1s");

    assertThat(limiter.tryAcquire("k", 3).allowed()).isTrue();
    assertThat(limiter.tryAcquire("k", 5).retryAfter()).isEqualTo(Duration.ofMillis(600));
  }

  @Test
  void aSlotLeavesOneWindowAfterItsNewestCall() {
    Limiter limiter =
        rig.limiter(
            new AlgorithmSettings(SLIDING_WINDOW, 2, Burst.DEFAULT), "3/10s", WaitSettings.DEFAULT);
    limiter.tryAcquire("k");
    rig.advance("4s");
    limiter.tryAcquire("k");
    rig.advance("1s");
    limiter.tryAcquire("k");

    assertThat(limiter.tryAcquire("k", 2).retryAfter()).isEqualTo(Duration.ofSeconds(9));
    assertThat(limiter.tryAcquire("k", 3).retryAfter()).isEqualTo(Duration.ofSeconds(10));
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDING_LOG, 20",
    "SLIDING_WINDOW, 1",
    "SLIDING_WINDOW, 3",
    "SLIDING_WINDOW, 20",
    "SLIDING_WINDOW, 10000"
  })
  void neverOverAndHardlyEverEarly(Algorithm algorithm, int subWindows) {
    for (int seed = 0; seed < seeds(); seed++) {
      Random random = new Random(seed);
      String rates =
          (1 + random.nextInt(30))
              + "/1s"
              + (random.nextBoolean() ? "" : ", " + (20 + random.nextInt(60)) + "/7s");
      Limiter limiter =
          rig.limiter(
              new AlgorithmSettings(algorithm, subWindows, Burst.DEFAULT),
              rates,
              WaitSettings.DEFAULT);
      Limit limit = limiter.policy().settings().limit();
      Ledger ledger = new Ledger();
      List<Runnable> refunds = new ArrayList<>();
      for (int step = 0; step < 300; step++) {
        rig.advanceNanos(randomGap(random, limit.rate(0)));
        long cost = randomCost(random, limit);
        long now = rig.time.nanos();
        Admission outcome = rig.charge(cost, limiter);
        if (outcome.allowed()) {
          Ledger.Permit permit = ledger.add(now, cost);
          refunds.add(
              () -> {
                outcome.withdraw();
                ledger.giveBack(permit);
              });
          assertThat(limit.rates())
              .as("seed %d, step %d", seed, step)
              .allMatch(rate -> ledger.inLast(rate.windowNanos(), now) <= rate.count());
        } else {
          assertThat(limit.rates())
              .as("seed %d, step %d", seed, step)
              .anyMatch(
                  rate -> {
                    boolean exact = algorithm == SLIDING_LOG || rate.count() <= subWindows;
                    long spanNanos =
                        rate.windowNanos() + (exact ? 0 : rate.windowNanos() / subWindows + 1);
                    return ledger.inLast(spanNanos, now) + cost > rate.count();
                  });
        }
        if (!refunds.isEmpty() && random.nextInt(5) == 0) {
          refunds.remove(Math.max(0, refunds.size() - 1 - random.nextInt(20))).run();
        }
      }
    }
  }

  static Stream<Arguments> extremes() {
    return Arrays.stream(Algorithm.values())
        .flatMap(
            algorithm -> {
              long most = algorithm == SLIDING_LOG ? 100_000 : Rate.MAX_COUNT;
              return Stream.of(
                      "1/1ms",
                      "1/366d",
                      most + "/1ms",
                      most + "/366d",
                      (most - 1) + "/365d",
                      "7/3s",
                      "97/1m",
                      "5/1s, 40/1m")
                  .filter(rates -> algorithm != LEAKY_BUCKET || !rates.contains(","))
                  .map(rates -> Arguments.of(algorithm, rates));
            });
  }

  /**
   * A twin sees only the calls that passed, so any trace that a refusal left shows as a difference.
   */
  @ParameterizedTest
  @MethodSource("extremes")
  void aRefusalCostsNothingAndItsRetryAfterIsTrue(Algorithm algorithm, String rates) {
    Random random = new Random(rates.hashCode());
    Limiter limiter = rig.limiter(algorithm, rates);
    Limiter twin = rig.limiter(algorithm, rates);
    Limit limit = limiter.policy().settings().limit();
    int refusals = 0;
    for (int step = 0; step < 100; step++) {
      rig.advanceNanos(
          random.nextBoolean()
              ? 0
              : randomGap(random, limit.rate(0)) / 4 / tickNanos() * tickNanos());
      long cost = random.nextBoolean() ? randomCost(random, limit) : limit.capacity();
      Decision decision = limiter.tryAcquire("k", cost);
      if (!decision.allowed()) {
        refusals++;
        if (random.nextBoolean()) {
          continue;
        }
        rig.advanceNanos(decision.retryAfter().toNanos() - tickNanos());
        assertThat(limiter.tryAcquire("k", cost).retryAfter())
            .as("step %d", step)
            .isEqualTo(Duration.ofNanos(tickNanos()));
        rig.advanceNanos(tickNanos());
        decision = limiter.tryAcquire("k", cost);
      }
      assertThat(decision.allowed()).as("step %d", step).isTrue();
      assertThat(twin.tryAcquire("k", cost))
          .extracting(Decision::allowed, Decision::remaining)
          .containsExactly(true, decision.remaining());
    }
    assertThat(refusals).isGreaterThan(10);
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  @Tag("heavy")
  void racingThreadsGetExactlyTheLimit(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "100/1h");

    assertThat(Race.sum(32, thread -> admitted(limiter, 60))).isEqualTo(100);
  }

  @ParameterizedTest
  @EnumSource
  void waitersAreServedInOrderOfArrival(Algorithm algorithm) {
    Limiter limiter = rig.waiting(algorithm, "1/1s", "3s");
    limiter.acquire("k");
    List<CompletableFuture<Decision>> waiters =
        Stream.generate(() -> limiter.acquireAsync("k")).limit(3).toList();

    assertThatThrownBy(limiter.acquireAsync("k")::join)
        .cause()
        .isInstanceOfSatisfying(
            RateLimitExceededException.class,
            refusal ->
                assertThat(refusal.decision())
                    .extracting(Decision::reason, Decision::retryAfter)
                    .containsExactly(Reason.QUEUE, Duration.ofSeconds(4)));
    for (int turn = 0; turn < 3; turn++) {
      assertThat(waiters.subList(turn, 3)).noneMatch(CompletableFuture::isDone);
      rig.advance("1s");
      assertThat(waiters.get(turn).orTimeout(10, TimeUnit.SECONDS).join().waited())
          .isEqualTo(Duration.ofSeconds(turn + 1));
    }
    assertThat(limiter.policy().waiting()).isZero();
  }

  private List<Integer> admittedSteps(Limiter limiter, int steps, String gap) {
    List<Integer> passed = new ArrayList<>();
    for (int step = 0; step < steps; step++) {
      if (admitted(limiter, 1) == 1) {
        passed.add(step);
      }
      rig.advance(gap);
    }
    return passed;
  }

  /** No time, about the rate's own pace, a round share of the window, or rarely a long pause. */
  private long randomGap(Random random, Rate rate) {
    long nanos =
        switch (random.nextInt(40) / 10) {
          case 0 -> 0;
          case 1 -> rate.windowNanos() / 20 * (random.nextInt(12) == 0 ? random.nextInt(30) : 1);
          default -> random.nextLong(rate.windowNanos() / Math.min(rate.count(), 50) + 1);
        };
    return nanos / tickNanos() * tickNanos();
  }

  private static long randomCost(Random random, Limit limit) {
    return random.nextInt(4) > 0 ? 1 : 1 + random.nextLong(limit.capacity());
  }
}
