package dev.slidegate.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.support.MemoryBackend;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.Comparator;
import java.util.LongSummaryStatistics;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * An adaptive limit before a backend whose calls slow down once there are more than it has workers.
 */
class AdaptiveLimitsTest {
  @AutoClose private final Rig rig = new Rig();
  private final Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "5..200 concurrent");
  private final Queue<Running> running =
      new PriorityQueue<>(Comparator.comparingLong(Running::endNanos));
  private final Random random = new Random(28);
  private Ending ending = Ending.of(null, null);
  private int served;
  private int refused;

  private record Running(long endNanos, Admission admission) {}

  /** One call comes each millisecond, unless all clients wait for an answer. */
  private LongSummaryStatistics run(int seconds, int clients, IntUnaryOperator millisByInFlight) {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    served = 0;
    refused = 0;
    for (int tick = 0; tick < 1000 * seconds; tick++) {
      rig.advanceNanos(1_000_000);
      while (!running.isEmpty() && running.element().endNanos <= rig.time.nanos()) {
        running.remove().admission.end(ending);
        served++;
      }
      if (running.size() < clients) {
        Admission admission = rig.charge(1, limiter);
        if (admission.allowed()) {
          running.add(
              new Running(
                  rig.time.nanos() + 1_000_000L * millisByInFlight.applyAsInt(running.size() + 1),
                  admission));
        } else {
          refused++;
        }
      }
      sizes.accept(limiter.policy().concurrencyLimit());
    }
    return sizes;
  }

  private static IntUnaryOperator pool(int workers, int millis) {
    return inFlight -> millis * Math.max(workers, inFlight) / workers;
  }

  @Test
  void underLastingOverloadItSettlesAboveThePoolAndDoesNotCreep() {
    run(10, 1000, pool(20, 60));

    LongSummaryStatistics sizes = run(200, 1000, pool(20, 60));

    assertThat(sizes.getAverage()).isBetween(24.0, 36.0);
    assertThat(sizes.getMax()).isLessThan(45);
    assertThat(served).isGreaterThan(200 * 333 * 95 / 100);
    assertThat(limiter.tryAcquire("another key").limit()).isEqualTo(200);
  }

  @Test
  void itFollowsThePoolBothWaysAndReturnsToItsHighestOnceThereIsRoom() {
    run(15, 1000, pool(40, 100));
    run(15, 1000, pool(10, 100));
    assertThat(run(5, 1000, pool(10, 100)).getAverage()).isBetween(11.0, 19.0);
    run(15, 1000, pool(40, 100));
    assertThat(run(5, 1000, pool(40, 100)).getAverage()).isBetween(45.0, 75.0);

    run(10, 1000, pool(500, 100));

    assertThat(limiter.policy().concurrencyLimit()).isEqualTo(200);
  }

  @Test
  void aMixOfQuickAndSlowCallsUnderOverloadStaysNearThePool() {
    IntUnaryOperator mixed =
        inFlight -> (random.nextBoolean() ? 2 : 200) + 100 * Math.max(0, inFlight - 20) / 20;
    run(15, 1000, mixed);

    assertThat(run(200, 1000, mixed).getAverage()).isBetween(22.0, 42.0);
    assertThat(served).isGreaterThan(200 * 200 * 90 / 100);
  }

  @Test
  void aBackendThatIsOnlySlowerKeepsItsWorkersBusy() {
    run(15, 1000, pool(20, 60));
    run(15, 1000, pool(20, 240));

    assertThat(run(20, 1000, pool(20, 240)).getAverage()).isBetween(24.0, 36.0);
    run(15, 1000, pool(20, 60));
    assertThat(run(5, 1000, pool(20, 60)).getAverage()).isBetween(24.0, 36.0);
  }

  @Test
  void clientsThatWaitForTheirAnswersNeverFillItAndAreStillNoticed() {
    run(15, 80, pool(20, 60));

    assertThat(limiter.policy().concurrencyLimit()).isBetween(24L, 36L);
  }

  @Test
  void itStaysAtItsLowestBeforeAPoolThatIsSmaller() {
    run(30, 1000, pool(2, 10));

    LongSummaryStatistics sizes = run(100, 1000, pool(2, 10));

    assertThat(sizes.getMin()).isEqualTo(5);
    assertThat(sizes.getAverage()).isLessThan(5.5);
  }

  @Test
  void mixedCallsAndPausesRefuseNobody() {
    for (int pause = 0; pause < 20; pause++) {
      assertThat(run(3, 1000, inFlight -> random.nextBoolean() ? 2 : 200).getMin()).isEqualTo(200);
      assertThat(refused).isZero();
      rig.advance("700ms");
    }
  }

  @Test
  void callsThatAreRefusedFurtherOnAreNoSamples() {
    ending = new Ending(Ending.Outcome.REFUSED, null, null, null);

    assertThat(run(10, 1000, pool(20, 60)).getMin()).isEqualTo(200);
  }

  @Test
  void newBoundsAndALongRestStartAfresh() {
    run(10, 1000, pool(20, 60));
    Rig.changeLimit(limiter, "50..90 concurrent");
    assertThat(limiter.policy().concurrencyLimit()).isEqualTo(90);
    run(10, 1000, pool(20, 60));
    assertThat(limiter.usage("k").rates().get(0).limit()).isEqualTo(50);
    run(1, 0, pool(20, 60));

    rig.advance("11m");
    limiter.policy().sweep();

    assertThat(limiter.policy().concurrencyLimit()).isEqualTo(90);
    assertThat(limiter.policy().local().memory().heldBytes()).isLessThan(1024);
  }

  @ParameterizedTest
  @CsvSource({"9..5, lower bound first", "0..5, from 1", "5.., number", "1..2..3, number"})
  void aBadRangeIsNamed(String range, String words) {
    assertThatThrownBy(() -> rig.limiter(Algorithm.SLIDING_WINDOW, range + " concurrent"))
        .hasMessageContaining(words);
  }

  @Test
  void onASharedStoreThePlacesAreEachInstancesOwnAndTheRatesTheFleets() {
    try (Connection connection = new Connection(new MemoryBackend(), Duration.ofSeconds(30));
        Rig here = new Rig(rig.time, connection);
        Rig there = new Rig(rig.time, connection)) {
      Limiter own = here.waiting(Algorithm.SLIDING_WINDOW, "5/month, 1..2 concurrent", "1m");
      RateLimiter other =
          there.registry.add(own.policy().settings(), unused -> new PlainKeys()).share("a");
      Permit first = own.reserve("k", 1);
      own.reserve("k", 1);
      assertThat(own.tryReserve("k", 1).decision().reason()).isEqualTo(Reason.QUEUE);
      other.reserve("k", 1);
      other.reserve("k", 1).settle(0);
      assertThat(own.usage("k").rates()).extracting(Usage.Rate::used).containsExactly(3L, 2L);

      CompletableFuture<Permit> waiting = own.reserveAsync("k", 2);
      assertThat(waiting).isNotDone();
      first.close();

      assertThat(waiting).succeedsWithin(Duration.ofSeconds(20));
      assertThat(other.tryReserve("k", 1).decision().reason()).isEqualTo(Reason.LIMIT);
      assertThat(other.usage("k").rates()).extracting(Usage.Rate::used).containsExactly(5L, 1L);
      here.assertNoFailures();
    }
  }
}
