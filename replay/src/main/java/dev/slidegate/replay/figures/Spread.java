package dev.slidegate.replay.figures;

import java.util.Arrays;

/** The peaks of all keys in one span. */
public final class Spread {
  private final int[] sorted;

  Spread(int[] peaks) {
    Arrays.sort(peaks);
    this.sorted = peaks;
  }

  /** How many keys make up at least this share of so many. */
  static int rank(int keys, int perMille) {
    return (int) (((long) keys * perMille + 999) / 1000);
  }

  /** The peak that so many keys do not exceed. */
  int atRank(int rank) {
    return rank == 0 ? 0 : sorted[rank - 1];
  }

  public int median() {
    return atRank(rank(sorted.length, 500));
  }

  public int p99() {
    return atRank(rank(sorted.length, 990));
  }

  public int max() {
    return atRank(sorted.length);
  }

  public long keysAbove(long peak) {
    return Arrays.stream(sorted).filter(each -> each > peak).count();
  }
}
