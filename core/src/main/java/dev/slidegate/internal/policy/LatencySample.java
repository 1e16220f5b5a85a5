package dev.slidegate.internal.policy;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** The calls that ended within one span. */
final class LatencySample {
  private static final int ENOUGH_CALLS = 100;
  private static final long ENOUGH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** Fewer calls will do once it has lasted this long. */
  private static final long LONG_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final int FEWEST_CALLS = 32;

  private final long startNanos;
  private final long[] firstSuccesses = new long[FEWEST_CALLS];
  private int successes;
  private int calls;
  private double totalNanos;
  private long quickestNanos = Long.MAX_VALUE;
  private long mostInFlight;
  private long fewestInFlight = Long.MAX_VALUE;
  private long endNanos;

  LatencySample(long startNanos) {
    this.startNanos = startNanos;
  }

  void add(long latencyNanos, boolean success, long inFlight, long nowNanos) {
    calls++;
    endNanos = nowNanos;
    fewestInFlight = Math.min(fewestInFlight, inFlight);
    totalNanos += (double) latencyNanos;
    quickestNanos = Math.min(quickestNanos, latencyNanos);
    mostInFlight = Math.max(mostInFlight, inFlight);
    if (success && successes < FEWEST_CALLS) {
      firstSuccesses[successes++] = latencyNanos;
    }
  }

  boolean isComplete() {
    return calls >= FEWEST_CALLS
        && endNanos - startNanos >= (calls >= ENOUGH_CALLS ? ENOUGH_NANOS : LONG_NANOS);
  }

  double meanNanos() {
    return Math.max(1, totalNanos / calls);
  }

  long quickestNanos() {
    return quickestNanos;
  }

  /**
   * What a quarter of its first successes stayed within, since failures can be quick for no good
   * reason.
   */
  long quickNanos() {
    return Arrays.stream(firstSuccesses, 0, successes)
        .sorted()
        .skip(successes / 4)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  long mostInFlight() {
    return mostInFlight;
  }

  /**
   * The calls that would end in a nanosecond with the most always in flight, which ignores lulls.
   * Latency lags behind a queue that grows, so with no lull it is at most what was counted.
   */
  double throughput() {
    double byLatency = (double) mostInFlight / meanNanos();
    return 2 * fewestInFlight < mostInFlight
        ? byLatency
        : Math.min(byLatency, (double) calls / (double) (endNanos - startNanos));
  }
}
