package dev.slidegate.benchmarks;

import dev.slidegate.RateLimiter;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * The cost of a decision as the limit grows. The clock moves by half the rate's own pace at each
 * call, so the window is always full, half the calls pass, and old ones keep leaving.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ScalingBenchmark {
  private static final long WINDOW_NANOS = 1_000_000_000;

  @Param("sliding-window")
  public String algorithm;

  @Param("10")
  public int limit;

  private final Keys keys = new Keys(1);
  private final AtomicLong nanos = new AtomicLong();
  private RateLimiter limiter;

  @Setup
  public void setUp() {
    limiter = new Slidegate(nanos::get, "limit=" + limit + "/1s", "algorithm=" + algorithm).limiter;
  }

  @Benchmark
  public boolean decide() {
    nanos.lazySet(nanos.get() + WINDOW_NANOS / limit / 2);
    return limiter.tryAcquire(keys.random()).allowed();
  }

  static void report() {
    Table.header("Algorithm", "Limit a second", "Nanoseconds a decision");
    for (String algorithm : List.of("sliding-window", "sliding-log")) {
      for (int limit : List.of(10, 1000, algorithm.equals("sliding-log") ? 100_000 : 10_000_000)) {
        Table.row(
            algorithm,
            limit,
            Math.round(
                1e9
                    / Jmh.callsPerSecond(
                        ScalingBenchmark.class, 1, 2, "algorithm", algorithm, "limit", limit)));
      }
    }
  }
}
