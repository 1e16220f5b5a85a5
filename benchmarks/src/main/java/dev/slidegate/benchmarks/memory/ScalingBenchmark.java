package dev.slidegate.benchmarks.memory;

import dev.slidegate.RateLimiter;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.harness.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;

/**
 * The cost of a decision as the limit grows. The clock moves by half the rate's own pace at each
 * call, so the window is always full, half the calls pass, and old ones keep leaving.
 */
public final class ScalingBenchmark {
  private static final long WINDOW_NANOS = 1_000_000_000;

  private ScalingBenchmark() {}

  /** Takes the algorithm and the limit a second. */
  public static void main(String[] arguments) throws Exception {
    int limit = Integer.parseInt(arguments[1]);
    Keys keys = new Keys(1);
    AtomicLong nanos = new AtomicLong();
    RateLimiter limiter =
        new Slidegate(nanos::get, "limit=" + limit + "/1s", "algorithm=" + arguments[0]).limiter;
    long stepNanos = WINDOW_NANOS / limit / 2;
    Runnable call =
        () -> {
          nanos.lazySet(nanos.get() + stepNanos);
          var unused = limiter.tryAcquire(keys.random());
        };
    for (long filled = 0; filled < WINDOW_NANOS; filled += stepNanos) {
      call.run();
    }
    Worker.serve(call);
  }

  public static void report() throws IOException {
    Table.header("Algorithm", "Limit a second", "Nanoseconds a decision", "Against a limit of 10");
    measure("sliding-window", List.of(10, 1000, 10_000_000));
    measure("sliding-log", List.of(10, 1000, 100_000));
  }

  private static void measure(String algorithm, List<Integer> limits) throws IOException {
    List<Worker> workers = new ArrayList<>();
    try {
      for (int limit : limits) {
        workers.add(new Worker(ScalingBenchmark.class, algorithm, limit));
      }
      List<Rounds> all =
          Rounds.inTurns(
              10,
              15,
              workers.stream()
                  .<DoubleSupplier>map(worker -> () -> 1e3 / worker.millionsASecond(1))
                  .toList());
      for (int each = 0; each < all.size(); each++) {
        Table.row(
            algorithm,
            limits.get(each),
            Math.round(all.get(each).median()),
            each == 0 ? "" : all.get(each).against(all.get(0)).asRatio());
      }
    } finally {
      workers.forEach(Worker::close);
    }
  }
}
