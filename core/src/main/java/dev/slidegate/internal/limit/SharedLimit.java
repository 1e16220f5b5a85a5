package dev.slidegate.internal.limit;

import java.util.List;
import java.util.stream.Stream;

/**
 * The limits by which a call with a share is counted.
 *
 * @param whole the key's own. A sliding window has finer slots, since floods race for whatever
 *     comes free at once.
 * @param held for what a share was given: the rolling rates in their order, and places. These are
 *     sliding windows under any algorithm, since a bucket would drain each share at the pace of
 *     all.
 * @param refused for what a share was refused: the same counts, over twice the time
 */
public record SharedLimit(Limit whole, Limit held, Limit refused) {
  private static final int FINE_SLOTS = 100;
  private static final int SLOTS = AlgorithmSettings.DEFAULT_SUB_WINDOWS;

  static SharedLimit of(Limit limit) {
    List<Rate> rolling = limit.rates().stream().filter(rate -> !rate.kind().isCalendar()).toList();
    return new SharedLimit(
        finer(limit),
        sliding(
            limit,
            rolling.stream().map(rate -> slotted(rate.count(), rate.windowNanos(), SLOTS)),
            limit.hasPlaces()),
        // The nanosecond tells these windows from those of any rate.
        sliding(
            limit,
            rolling.stream().map(rate -> slotted(rate.count(), 2 * rate.windowNanos() + 1, SLOTS)),
            false));
  }

  /** The length of a slot of what a share holds under a rate. */
  public static long slotNanos(Rate rate) {
    return (rate.windowNanos() + SLOTS - 1) / SLOTS;
  }

  private static Limit finer(Limit limit) {
    List<Rate> rates =
        limit.rates().stream()
            .map(
                rate ->
                    rate.slotNanos() > (rate.windowNanos() + FINE_SLOTS - 1) / FINE_SLOTS
                        ? slotted(rate.count(), rate.windowNanos(), FINE_SLOTS)
                        : rate)
            .toList();
    return rates.equals(limit.rates()) ? limit : limit.with(rates, limit.concurrent());
  }

  private static Rate slotted(long count, long windowNanos, int slots) {
    return new Rate(count, windowNanos)
        .counted(count, (windowNanos + slots - 1) / slots, slots + 1);
  }

  private static Limit sliding(Limit limit, Stream<Rate> rates, boolean places) {
    return new Limit(
        limit.policy(),
        Algorithm.SLIDING_WINDOW,
        rates.toList(),
        places ? new Places(Rate.MAX_COUNT) : null,
        null);
  }
}
