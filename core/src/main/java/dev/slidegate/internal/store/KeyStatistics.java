package dev.slidegate.internal.store;

/**
 * A count of the keys that this instance holds for one policy. Fullness is a key's share of its
 * limit under its fullest rate, from 0 to 1.
 *
 * @param queueLength the permits that count in each key's longest window, summed
 * @param queueLongest the most of those that one key has
 */
public record KeyStatistics(
    long keys,
    long queueLength,
    long queueLongest,
    double medianFullness,
    double p99Fullness,
    double maxFullness) {
  public static final KeyStatistics EMPTY = new KeyStatistics(0, 0, 0, 0, 0, 0);
}
