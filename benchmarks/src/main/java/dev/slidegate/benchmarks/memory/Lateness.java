package dev.slidegate.benchmarks.memory;

import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** How late 100,000 asynchronous waiters resume, released at 10,000 a second in real time. */
public final class Lateness {
  private static final int WAITERS = 100_000;
  private static final long PACE_NANOS = 100_000;
  private static final long WAIT_NANOS = 10_000_000_000L;

  private Lateness() {}

  public static void report() {
    try (Slidegate gate = new Slidegate(null, "limit=1/10s", "max-wait=10s")) {
      List<CompletableFuture<Long>> waiters = new ArrayList<>();
      long startNanos = System.nanoTime();
      for (int waiter = 0; waiter < WAITERS; waiter++) {
        while (System.nanoTime() < startNanos + waiter * PACE_NANOS) {
          Thread.onSpinWait();
        }
        String key = Keys.address(waiter);
        long turnNanos = System.nanoTime() + WAIT_NANOS;
        gate.limiter.acquire(key);
        waiters.add(
            gate.limiter.acquireAsync(key).thenApply(decision -> System.nanoTime() - turnNanos));
      }
      CompletableFuture.allOf(waiters.toArray(CompletableFuture<?>[]::new)).join();
      double[] millis =
          waiters.stream().mapToDouble(waiter -> waiter.join() / 1e6).sorted().toArray();
      Table.header("Milliseconds late", "Earliest", "Median", "99th percentile");
      Table.row(
          "100,000 waiters, 10,000 a second",
          millis[0],
          millis[WAITERS / 2],
          millis[WAITERS / 100 * 99]);
    }
  }
}
