package dev.slidegate.benchmarks.memory;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.memory.MemoryStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/** How long decisions on live keys take while a million other keys are dropped. */
public final class Expiry {
  private static final int DOOMED = 1_000_000;
  private static final int MAX_NANOS = 50_000_000;

  private Expiry() {}

  public static void report() {
    Table.header(
        "Nanoseconds a decision", "Decisions", "Median", "99th percentile", "99.9th", "Slowest");
    ManualTimeSource clock = new ManualTimeSource();
    try (Slidegate gate = new Slidegate(clock, "limit=1000000000000/1m", "max-keys=2000000")) {
      IntStream.range(0, DOOMED).forEach(key -> gate.limiter.tryAcquire("doomed-" + key));
      Keys live = new Keys(1000);
      // Allocating one later would miss the moment.
      int[] unreported = new int[MAX_NANOS + 1];
      int[] steady = new int[MAX_NANOS + 1];
      int[] dropping = new int[MAX_NANOS + 1];
      MemoryStore store = ((Limiter) gate.limiter).policy().local();
      for (int[] histogram : List.of(unreported, steady)) {
        long endNanos = System.nanoTime() + 2_000_000_000;
        time(histogram, gate.limiter, live, () -> System.nanoTime() < endNanos);
      }
      clock.advance(Duration.ofMinutes(1));
      time(unreported, gate.limiter, live, () -> store.keys() >= DOOMED);
      time(dropping, gate.limiter, live, () -> store.keys() > 1000);
      print("nothing expiring", steady);
      print("while a million keys are dropped", dropping);
    }
  }

  /** Counts the decisions that take each number of nanoseconds, up to 50 ms. */
  private static void time(int[] histogram, RateLimiter limiter, Keys keys, BooleanSupplier goOn) {
    while (goOn.getAsBoolean()) {
      String key = keys.random();
      long startNanos = System.nanoTime();
      Outcome.expect(true, limiter.tryAcquire(key).allowed());
      histogram[(int) Math.min(MAX_NANOS, System.nanoTime() - startNanos)]++;
    }
  }

  private static void print(String phase, int[] histogram) {
    Arrays.parallelPrefix(histogram, Integer::sum);
    int total = histogram[MAX_NANOS];
    if (total < 10_000) {
      throw new IllegalStateException("Only " + total + " decisions were timed: " + phase);
    }
    DoubleFunction<Integer> percentile =
        share ->
            IntStream.rangeClosed(0, MAX_NANOS)
                .filter(nanos -> histogram[nanos] >= share * total)
                .findFirst()
                .orElseThrow();
    Table.row(
        phase,
        total,
        percentile.apply(0.5),
        percentile.apply(0.99),
        percentile.apply(0.999),
        percentile.apply(1));
  }
}
