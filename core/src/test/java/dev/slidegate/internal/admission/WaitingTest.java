package dev.slidegate.internal.admission;

import static dev.slidegate.internal.limit.Algorithm.LEAKY_BUCKET;
import static dev.slidegate.internal.limit.Algorithm.SLIDING_LOG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.Ledger;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jol.info.GraphLayout;

@Timeout(60)
class WaitingTest {
  private final Rig rig = new Rig();

  @AfterEach
  void close() {
    rig.close();
  }

  private static List<CompletableFuture<Decision>> queue(RateLimiter limiter, int callers) {
    return Stream.generate(() -> limiter.acquireAsync("k")).limit(callers).toList();
  }

  private static Decision refusalOf(CompletableFuture<?> waiter) {
    return ((RateLimitExceededException) catchThrowable(waiter::join).getCause()).decision();
  }

  private static CompletableFuture<Decision> onThread(Supplier<Decision> call) {
    return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
  }

  private static void awaitWaiting(Limiter limiter, int callers) {
    await().pollInterval(Duration.ofMillis(1)).until(() -> limiter.policy().waiting() == callers);
  }

  @Test
  void theBudgetCoversAWaiterWithAQueueOfItsOwn() {
    Limiter limiter = rig.waiting(LEAKY_BUCKET, "1/1m", "1m");
    List<String> keys = IntStream.range(0, 5000).mapToObj(key -> "key-" + key).toList();
    keys.forEach(limiter::acquire);
    long bookedBefore = limiter.policy().local().memory().heldBytes();
    long realBefore = GraphLayout.parseInstance(limiter, keys).totalSize();

    assertThat(keys.stream().map(limiter::acquireAsync)).noneMatch(CompletableFuture::isDone);

    double booked = limiter.policy().local().memory().heldBytes() - bookedBefore;
    long real = GraphLayout.parseInstance(limiter, keys).totalSize() - realBefore;
    assertThat(booked / real).isBetween(0.9, 1.3);
  }

  @Test
  void aLeakyBucketSpacesCallersEvenly() {
    Limiter limiter = rig.waiting(LEAKY_BUCKET, "5/1s", "1s");
    List<Duration> waits = new ArrayList<>();

    for (CompletableFuture<Decision> caller : queue(limiter, 3)) {
      waits.add(caller.join().waited());
      rig.advance("200ms");
    }

    assertThat(waits)
        .containsExactly(Duration.ZERO, Duration.ofMillis(200), Duration.ofMillis(400));
    assertThat(limiter.policy().counts().waits().count()).isEqualTo(2);
    assertThat(limiter.policy().counts().waits().totalSeconds()).isEqualTo(0.6);
    assertThat(limiter.policy().counts().admissions()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {160, 1500, 5000})
  @Tag("heavy")
  void aLeakyBucketHoldsItsPaceOnMillisecondTicksThoughItIsSwept(int perSecond) {
    ManualTimeSource time = new ManualTimeSource();
    List<Store> sweptBeforeEachTurn = new ArrayList<>();
    time.onAdvance(() -> sweptBeforeEachTurn.forEach(Store::sweep));
    try (Rig swept = new Rig(time)) {
      Limiter limiter = swept.waiting(LEAKY_BUCKET, perSecond + "/1s", "1m");
      sweptBeforeEachTurn.add(limiter.policy().store());
      int callers = queue(limiter, 11 * perSecond).size();

      for (int tick = 0; tick < 10_000; tick++) {
        swept.advance("1ms");
      }

      assertThat(callers - limiter.policy().waiting()).isCloseTo(10 * perSecond, within(1));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {160, 1500, 5000})
  void aLeakyBucketHoldsItsPaceWithoutWaiting(int perSecond) {
    Limiter limiter = rig.limiter(LEAKY_BUCKET, perSecond + "/1s");

    for (int microsecond = 0; microsecond < 1_000_000; microsecond += 2) {
      limiter.tryAcquire("k");
      rig.advanceNanos(2000);
    }

    assertThat(limiter.policy().counts().admissions()).isCloseTo(perSecond, withinPercentage(1));
  }

  @Test
  void aBucketDoesNotMakeUpForALongPause() {
    Limiter limiter = rig.waiting(LEAKY_BUCKET, "1/1s", "1h");
    queue(limiter, 11);

    rig.advance("1m");

    assertThat(limiter.policy().waiting()).isEqualTo(9);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void noWindowIsOverWhenCallersWaitAndTheTimerIsLate(Algorithm algorithm) {
    Limiter limiter = rig.waiting(algorithm, "30/1s", "366d");
    Random random = new Random(5);
    Ledger ledger = new Ledger();
    long through = 0;
    long arrived = 0;
    for (int step = 0; step < 3000; step++) {
      arrived += queue(limiter, random.nextInt(8)).size();
      for (int phase = 0; phase < 2; phase++) {
        long released = arrived - limiter.policy().waiting() - through;
        ledger.add(rig.time.nanos(), released);
        through += released;
        assertThat(ledger.inLast(1_000_000_000, rig.time.nanos())).isLessThanOrEqualTo(30);
        rig.advanceNanos(
            phase * random.nextLong(random.nextInt(30) == 0 ? 3_000_000_000L : 100_000_000));
      }
    }
    assertThat(through).isGreaterThan(4000);
    assertThat(limiter.policy().counts().rejections(Cause.QUEUE)).isZero();
  }

  @Test
  @Tag("heavy")
  void aHundredThousandWaitersNeedOneTimerThreadAndNoneIsEarly() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Limiter limiter = rig.waiting(SLIDING_LOG, "10/1s", "1m");
    List<CompletableFuture<Decision>> waiters = new ArrayList<>();
    for (int key = 0; key < 10_000; key++) {
      limiter.tryAcquire("key-" + key, 10);
      for (int caller = 0; caller < 10; caller++) {
        waiters.add(limiter.acquireAsync("key-" + key));
      }
    }

    rig.advanceNanos(999_999_999);
    assertThat(limiter.policy().waiting()).isEqualTo(100_000);
    assertThat(waiters).noneMatch(CompletableFuture::isDone);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> !before.contains(thread) && thread.getName().startsWith("slidegate"))
        .extracting(Thread::getName)
        .containsExactlyInAnyOrder("slidegate-timer", "slidegate-expiry");
    rig.advanceNanos(1);
    assertThat(waiters).allMatch(waiter -> waiter.join().waited().equals(Duration.ofSeconds(1)));
  }

  @Test
  void aTurnBeyondMaxWaitIsRefusedAtOnce() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "1/60s", "5s");
    limiter.acquire("k");

    RateLimitExceededException refusal =
        catchThrowableOfType(RateLimitExceededException.class, () -> limiter.acquire("k"));

    assertThat(refusal.decision())
        .extracting(Decision::reason, Decision::retryAfter)
        .containsExactly(Reason.LIMIT, Duration.ofSeconds(60));
    assertThat(refusal.policies()).containsExactly(limiter.policy().name());
    assertThat(refusal).hasMessageContaining(limiter.policy().name());
  }

  @Test
  void aWaiterWhoseTurnSlipsPastMaxWaitIsRefused() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "1/1s", "2s");
    List<CompletableFuture<Decision>> callers = queue(limiter, 3);

    rig.advance("1500ms");

    assertThat(callers.get(1).join().allowed()).isTrue();
    assertThat(refusalOf(callers.get(2)).reason()).isEqualTo(Reason.LIMIT);
    assertThat(limiter.policy().waiting()).isZero();
  }

  @Test
  void nobodyJumpsTheQueueEvenIfThereIsRoomForThem() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "5/1s", "10s");
    limiter.tryAcquire("k", 3);
    CompletableFuture<Decision> large = limiter.acquireAsync("k", 4);

    assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.QUEUE);
    assertThat(limiter.tryAcquire("other").allowed()).isTrue();
    CompletableFuture<Decision> small = limiter.acquireAsync("k");
    assertThat(limiter.policy().waiting()).isEqualTo(2);

    large.cancel(false);
    assertThat(small.join().remaining()).isEqualTo(1);
    assertThat(limiter.policy().waiting()).isZero();
  }

  @Test
  void queuesAndBlockedThreadsAreBounded() {
    Limiter limiter =
        rig.limiter(
            AlgorithmSettings.of(SLIDING_LOG),
            "1/1s",
            new WaitSettings(Duration.ofHours(1).toNanos(), 2, 1));
    limiter.acquire("k");
    CompletableFuture<Decision> blocked = onThread(() -> limiter.acquire("k"));
    awaitWaiting(limiter, 1);

    assertThat(refusalOf(onThread(() -> limiter.acquire("k"))).reason()).isEqualTo(Reason.QUEUE);
    CompletableFuture<Decision> second = limiter.acquireAsync("k");
    assertThat(refusalOf(limiter.acquireAsync("k")).reason()).isEqualTo(Reason.QUEUE);
    second.cancel(false);
    rig.advance("1s");
    assertThat(blocked.join().waited()).isEqualTo(Duration.ofSeconds(1));

    CompletableFuture<Decision> next = onThread(() -> limiter.acquire("k"));
    awaitWaiting(limiter, 1);
    rig.advance("1s");
    assertThat(next.join().allowed()).isTrue();
    assertThat(limiter.policy().counts().rejections(Cause.QUEUE)).isEqualTo(2);
  }

  @Test
  @org.junit.jupiter.api.condition.EnabledForJreRange(minVersion = 21)
  void virtualThreadsWaitWithoutACarrierOrABound() throws Exception {
    Limiter limiter = rig.waiting(SLIDING_LOG, "500/1s", "1s");
    limiter.acquire("k", 500);
    Executor virtual =
        (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<CompletableFuture<Decision>> callers =
        Stream.generate(() -> CompletableFuture.supplyAsync(() -> limiter.acquire("k"), virtual))
            .limit(500)
            .toList();

    awaitWaiting(limiter, 500);
    rig.advance("1s");

    assertThat(callers).allMatch(caller -> caller.join().allowed());
  }

  @Test
  void anInterruptedWaiterLeavesNothingBehind() throws Exception {
    Limiter limiter = rig.waiting(SLIDING_LOG, "1/1s", "1m");
    limiter.acquire("k");
    FutureTask<Boolean> waiting =
        new FutureTask<>(
            () ->
                catchThrowable(() -> limiter.acquire("k")) instanceof CancellationException
                    && Thread.interrupted());
    Thread thread = new Thread(waiting);
    thread.start();
    awaitWaiting(limiter, 1);

    thread.interrupt();

    assertThat(waiting.get()).isTrue();
    assertThat(limiter.policy().waiting()).isZero();
    rig.advance("1s");
    assertThat(Rig.admitted(limiter, 2)).isEqualTo(1);
  }

  @Test
  @Tag("heavy")
  void cancellingWhileBeingReleasedLosesNoPermit() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "200/1s", "1m");
    for (int round = 0; round < 30; round++) {
      limiter.reset("k");
      limiter.acquire("k", 200);
      List<CompletableFuture<Decision>> waiters = queue(limiter, 200);

      long cancelled =
          Race.sum(
              2,
              thread -> {
                if (thread == 0) {
                  rig.advance("1s");
                  return 0;
                }
                return waiters.stream().filter(waiter -> waiter.cancel(false)).count();
              });

      await()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> limiter.policy().waiting() == 0 && limiter.peek("k").remaining() == cancelled);
    }
  }

  @Test
  void aSlowContinuationDelaysNoOtherWaiter() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "20/1s", "1m");
    limiter.acquire("k", 20);
    Phaser allRunning = new Phaser(20);
    List<CompletableFuture<String>> continuations =
        queue(limiter, 20).stream()
            .map(
                waiter ->
                    waiter.thenApply(
                        decision -> {
                          allRunning.arriveAndAwaitAdvance();
                          return Thread.currentThread().getName();
                        }))
            .toList();

    rig.advance("1s");

    assertThat(continuations)
        .allMatch(continuation -> continuation.join().equals("slidegate-continuation"));
  }

  @Test
  void aCallerWaitingOnSeveralPoliciesHoldsNoneAndKeepsItsRank() {
    Limiter quick = rig.waiting(SLIDING_LOG, "1/1s", "1m");
    Limiter slow = rig.waiting(SLIDING_LOG, "1/10s", "1m");
    quick.acquire("k");
    CompletableFuture<Admission> both =
        rig.registry.admitter().admit(Rig.charges(1, slow, quick), Await.ASYNC, null);

    assertThat(slow.tryAcquire("k").allowed()).isTrue();
    CompletableFuture<Decision> later = slow.acquireAsync("k");
    rig.advance("1s");
    assertThat(quick.peek("k").allowed()).isTrue();
    rig.advance("9s");

    assertThat(both.join().waited()).isEqualTo(Duration.ofSeconds(10));
    assertThat(later).isNotDone();
    assertThat(quick.peek("k").allowed()).isFalse();
  }

  @Test
  void anotherPolicyHasNoSayBeforeAWaitersTurn() {
    Limiter slow = rig.waiting(SLIDING_LOG, "1/10s", "1m");
    Limiter impatient = rig.limiter(SLIDING_LOG, "1/1s");
    slow.acquire("k");
    CompletableFuture<Admission> first =
        rig.registry.admitter().admit(Rig.charges(1, impatient, slow), Await.ASYNC, null);
    CompletableFuture<Admission> second =
        rig.registry.admitter().admit(Rig.charges(1, impatient, slow), Await.ASYNC, null);

    rig.advance("10s");
    assertThat(first.join().waited()).isEqualTo(Duration.ofSeconds(10));
    rig.advance("10s");

    assertThat(second.join().waited()).isEqualTo(Duration.ofSeconds(20));
  }

  @Test
  void aResetARefundAndARaisedLimitEachReleaseAWaiterAtOnce() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "1/1h", "1d");
    Admission held = rig.charge(1, limiter);

    for (Runnable relief :
        List.<Runnable>of(
            () -> held.withdraw(),
            () -> limiter.reset("k"),
            rig.registry::resetAll,
            () -> Rig.changeLimit(limiter, "2/1h"))) {
      CompletableFuture<Decision> waiter = limiter.acquireAsync("k");
      assertThat(limiter.policy().waiting()).isEqualTo(1);
      relief.run();
      assertThat(waiter.join().waited()).isZero();
    }
  }

  @Test
  void shutdownReleasesEveryWaiterWithAClearError() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "1/1s", "1m");
    limiter.acquire("k");
    List<CompletableFuture<Decision>> waiters =
        new ArrayList<>(List.of(limiter.acquireAsync("k"), onThread(() -> limiter.acquire("k"))));
    awaitWaiting(limiter, 2);

    rig.close();
    waiters.add(limiter.acquireAsync("k"));

    assertThat(waiters)
        .allSatisfy(
            waiter ->
                assertThatThrownBy(waiter::join)
                    .cause()
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("shutting down"));
    assertThat(limiter.policy().waiting()).isZero();
  }

  @Test
  void absurdCostsThatWaitOutAPauseDoNotJamTheQueue() {
    Limiter limiter = rig.waiting(SLIDING_LOG, "5/1s", "1m");
    limiter.pause("k", Duration.ofSeconds(10));
    CompletableFuture<Decision> absurd = limiter.acquireAsync("k", Long.MAX_VALUE);
    var unused = queue(limiter, 2);

    rig.advance("10s");

    assertThat(refusalOf(absurd).reason()).isEqualTo(Reason.COST);
    assertThat(limiter.policy().waiting()).isZero();
    assertThat(limiter.tryAcquire("k").allowed()).isTrue();
  }
}
