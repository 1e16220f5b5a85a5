package dev.slidegate.internal.memory;

import dev.slidegate.internal.store.KeyStatistics;

/** Adds up one sweep in fixed memory. Percentiles are rounded up to a thousandth of the limit. */
final class KeyStatisticsCollector {
  private static final int STEPS = 1000;

  private final int[] keysByFullness = new int[STEPS + 1];
  private long keys;
  private long length;
  private long longest;
  private double maxFullness;

  void count(long used, double fullness) {
    keys++;
    length += used;
    longest = Math.max(longest, used);
    maxFullness = Math.max(maxFullness, Math.min(1, fullness));
    keysByFullness[(int) Math.min(STEPS, Math.ceil(fullness * STEPS - 1e-9))]++;
  }

  /** Overflow windows are no keys, but the permits in them are part of the queue. */
  KeyStatistics finish(KeyStatisticsCollector overflow) {
    return new KeyStatistics(
        keys, length + overflow.length, longest, percentile(50), percentile(99), maxFullness);
  }

  private double percentile(int percent) {
    int step = 0;
    for (long below = keysByFullness[0]; below * 100 < keys * percent; ) {
      below += keysByFullness[++step];
    }
    return Math.min(maxFullness, (double) step / STEPS);
  }
}
