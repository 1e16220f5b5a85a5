package dev.slidegate.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.support.Rig;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SlowStoreTest {
  private final CompletableFuture<Void> recovery = new CompletableFuture<>();

  @AutoClose
  private final Rig rig =
      new Rig(
          new ManualTimeSource(),
          StoreKind.REDIS,
          (limit, onFailure, local, counts) -> stalling(local));

  private Store stalling(Store local) {
    return (Store)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {RemoteStore.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("decide")) {
                StoreRequest call = (StoreRequest) ((List<?>) arguments[0]).get(0);
                return recovery.thenApply(
                    unused ->
                        List.of(local.take(call.key(), call.limit(), call.cost(), call.kind(), 0)));
              }
              return method.getName().equals("take") ? null : method.invoke(local, arguments);
            });
  }

  @Test
  void aFloodOfAsynchronousCallsHoldsUpItsOwnPolicyAndNoneIsLost() throws InterruptedException {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1000000/1m");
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
    recovery.complete(null);
    flood.join();

    assertThat(results).hasSize(calls + 1).allMatch(result -> result.join().allowed());
  }
}
