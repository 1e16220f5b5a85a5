package dev.slidegate.internal.limit;

/**
 * A rate with all that its algorithm derives from it, worked out once.
 *
 * @param capacity the most permits that can pass at once: the count, or a token bucket's burst
 * @param slotNanos calls less than this after a slot's first share that slot; 1 merges only calls
 *     of the same instant
 * @param maxSlots the most slots that a key's window needs; 1 for algorithms that have none
 * @param calendar when a calendar rate turns; the other kinds ignore it
 */
public record Quota(
    long count,
    long windowNanos,
    long capacity,
    long slotNanos,
    int maxSlots,
    Rate.Kind kind,
    BillingCalendar calendar) {
  /** Past this many slots a key merges them. */
  public static final int MAX_SLOTS = 100_000;

  Quota(Rate rate, long capacity, long slotNanos, int maxSlots) {
    this(
        rate.count(),
        rate.windowNanos(),
        capacity,
        slotNanos,
        maxSlots,
        rate.kind(),
        BillingCalendar.UTC);
  }

  public Rate rate() {
    return new Rate(count, windowNanos, kind);
  }

  Quota in(BillingCalendar other) {
    return kind.isCalendar()
        ? new Quota(count, windowNanos, capacity, slotNanos, maxSlots, kind, other)
        : this;
  }

  @Override
  public String toString() {
    return rate().toString();
  }
}
