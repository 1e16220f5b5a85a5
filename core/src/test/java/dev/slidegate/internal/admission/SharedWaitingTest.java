package dev.slidegate.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.Reason;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.MemoryBackend;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The order in which shares' waiters get their turns. */
class SharedWaitingTest {
  @AutoClose private final Rig rig = new Rig();
  private final List<String> order = new ArrayList<>();

  /** Its answer comes on the thread that gives it its turn. */
  private CompletableFuture<Admission> call(Limiter limiter, String share, int weight, long cost) {
    Charge charge = Rig.charges(cost, limiter).get(0).by(new Share(share, weight, false));
    CompletableFuture<Admission> answer =
        rig.registry.admitter().admit(List.of(charge), Await.BLOCKING, null);
    var unused =
        answer.thenAccept(admission -> order.add(admission.allowed() ? share : "-" + share));
    return answer;
  }

  private void calls(Limiter limiter, String share, int weight, int calls) {
    for (int i = 0; i < calls; i++) {
      var unused = call(limiter, share, weight, 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void turnsGoByWeight(Algorithm algorithm) {
    Limiter limiter = waiting(algorithm, "20/1s");
    calls(limiter, "a", 1, 400);
    calls(limiter, "b", 3, 400);
    order.clear();

    for (int tick = 0; tick < 400; tick++) {
      rig.advance("25ms");
    }

    assertThat(order).hasSizeGreaterThan(180);
    assertThat((double) Collections.frequency(order, "b") / Collections.frequency(order, "a"))
        .isBetween(2.5, 3.6);
  }

  private Limiter waiting(Algorithm algorithm, String limit) {
    return rig.limiter(
        AlgorithmSettings.of(algorithm),
        limit,
        new WaitSettings(Durations.parseNanos("1h"), 1000, 1000));
  }

  @Test
  void aSinglePlaceGoesByWeightToo() {
    Limiter limiter = waiting(Algorithm.SLIDING_WINDOW, "1 concurrent");
    Admission first = call(limiter, "first", 1, 1).join();
    for (int i = 0; i < 40; i++) {
      var unused =
          call(limiter, i < 20 ? "a" : "b", i < 20 ? 1 : 3, 1)
              .thenAccept(admission -> admission.end(Ending.of(null, null)));
    }

    first.end(Ending.of(null, null));
    rig.advance("1ms");

    assertThat(Collections.frequency(order.subList(1, 21), "b")).isBetween(14, 16);
  }

  @Test
  void aSmallCallPassesALargeOneThatWaits() {
    Limiter limiter = waiting(Algorithm.SLIDING_WINDOW, "10000/1m");
    limiter.share("earlier").acquire("k", 6000);
    CompletableFuture<Admission> large = call(limiter, "large", 1, 8000);

    assertThat(call(limiter, "small", 1, 100)).isCompleted();

    assertThat(large).isNotDone();
    assertThat(call(limiter, "large", 1, 1)).isNotDone();
  }

  @Test
  void aLargeCostIsNotStarvedByManySmallOnes() {
    Limiter limiter = waiting(Algorithm.SLIDING_WINDOW, "1000/1s");
    CompletableFuture<Admission> large = null;
    for (int tick = 0; tick < 400; tick++) {
      var unused = call(limiter, "small " + tick, 1, 9);
      large = tick == 100 ? call(limiter, "large", 1, 800) : large;
      rig.advance("10ms");
    }

    assertThat(large)
        .isCompletedWithValueMatching(
            admission -> admission.allowed() && admission.waited().toMillis() < 2100);
  }

  @Test
  void aHeavierCallOfTheSameShareGoesFirst() {
    Limiter limiter = waiting(Algorithm.SLIDING_WINDOW, "100/1s");
    calls(limiter, "tenant", 1, 200);

    assertThat(call(limiter, "tenant", 10, 1)).isCompleted();
  }

  @ParameterizedTest
  @CsvSource({"4, 50", "100, 4"})
  void aFullQueueTurnsAwayTheShareWithMostWaiters(int maxQueue, int maxBlockedThreads) {
    Limiter limiter =
        rig.limiter(
            AlgorithmSettings.of(Algorithm.SLIDING_WINDOW),
            "1/1s",
            new WaitSettings(Durations.parseNanos("1h"), maxQueue, maxBlockedThreads));
    calls(limiter, "batch", 1, 4);
    CompletableFuture<Admission> last = call(limiter, "batch", 1, 1);

    calls(limiter, "small", 1, 3);

    assertThat(last.join().reason()).isEqualTo(Reason.QUEUE);
    assertThat(order).containsExactly("batch", "-batch", "-batch", "-small");
    for (int second = 0; second < 4; second++) {
      rig.advance("1s");
    }
    assertThat(order.subList(4, 8)).containsExactlyInAnyOrder("batch", "batch", "small", "small");
    assertThat(limiter.policy().waiting()).isZero();
  }

  @Test
  void sharesHoldOnEachInstanceWhileTheStoreIsLost() {
    MemoryBackend store = new MemoryBackend();
    try (Connection connection = new Connection(store, Duration.ofSeconds(30));
        Rig here = new Rig(rig.time, connection)) {
      Limiter limiter = here.limiter(Algorithm.SLIDING_WINDOW, "100/1m");
      assertThat(Rig.admitted(limiter.share("flood"), 50)).isEqualTo(50);

      store.down();

      assertThat(Rig.admitted(limiter.share("flood"), 50)).isEqualTo(39);
      assertThat(Rig.admitted(limiter.share("small"), 5)).isEqualTo(5);
    }
  }

  @Test
  void aShareThatIsHeavyOnAnotherInstanceHoldsNobodyUp() {
    try (Connection connection = new Connection(new MemoryBackend(), Duration.ofSeconds(30));
        Rig here = new Rig(rig.time, connection);
        Rig there = new Rig(rig.time, connection)) {
      Limiter own = here.waiting(Algorithm.SLIDING_WINDOW, "100/1m", "1h");
      there
          .registry
          .add(own.policy().settings(), unused -> new PlainKeys())
          .share("heavy")
          .acquire("k", 85);
      own.share("light").acquire("k", 6);
      CompletableFuture<Decision> heavy = own.share("heavy").acquireAsync("k");
      await().until(() -> own.policy().waiting() == 1);

      assertThat(own.share("light").acquireAsync("k")).succeedsWithin(Duration.ofSeconds(20));

      assertThat(heavy).isNotDone();
    }
  }
}
