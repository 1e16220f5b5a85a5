package dev.slidegate.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.support.MemoryBackend;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SlowStoreTest {
  private final MemoryBackend store = new MemoryBackend();
  @AutoClose private final Connection connection = new Connection(store, Duration.ofMinutes(1));
  @AutoClose private final Rig rig = new Rig(new ManualTimeSource(), connection);

  @Test
  void aFloodOfAsynchronousCallsHoldsUpItsOwnPolicyAndNoneIsLost() throws InterruptedException {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1000000/1m");
    store.freeze();
    int calls = Admitter.MAX_IN_TRANSIT + 1000;
    Queue<CompletableFuture<Decision>> results = new ConcurrentLinkedQueue<>();
    Thread flood =
        new Thread(
            () ->
                IntStream.range(0, calls).forEach(call -> results.add(limiter.acquireAsync("k"))));
    flood.start();

    await()
        .until(
            () ->
                results.size() >= Admitter.MAX_IN_TRANSIT
                    && flood.getState() == Thread.State.WAITING);
    assertThat(results.size()).isLessThan(calls);
    Limiter other = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m");
    assertThat(CompletableFuture.runAsync(() -> results.add(other.acquireAsync("k"))))
        .succeedsWithin(Duration.ofSeconds(10));
    store.thaw();
    flood.join();

    assertThat(results).hasSize(calls + 1).allMatch(result -> result.join().allowed());
  }
}
