package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.Names;
import java.util.concurrent.TimeUnit;

/**
 * So many permits per window, with all that its algorithm derives from that, worked out once.
 *
 * @param windowNanos a whole number of milliseconds for a rolling rate. For the other kinds it only
 *     tells windows apart and puts them in order.
 * @param capacity the most permits that can pass at once: the count, a token bucket's burst, or a
 *     quota with its overage
 * @param slotNanos calls less than this after a slot's first share that slot; 1 merges only calls
 *     of the same instant
 * @param maxSlots the most slots that a key's window needs; 1 for algorithms that have none
 * @param calendar when a calendar rate turns; a rolling one ignores it
 * @param overagePercent 0 unless the overage was given as a share of the count
 */
public record Rate(
    long count,
    long windowNanos,
    Kind kind,
    long capacity,
    long slotNanos,
    int maxSlots,
    BillingCalendar calendar,
    int overagePercent) {
  public static final long MAX_COUNT = 1_000_000_000_000L;
  public static final long MAX_WINDOW_NANOS = TimeUnit.DAYS.toNanos(366);

  /** A count that no key reaches, and that a double still holds exactly. */
  public static final long ENDLESS = 1L << 50;

  /** Past this many slots a key merges them. */
  public static final int MAX_SLOTS = 100_000;

  /** How a window moves. Only a rolling one depends on the policy's algorithm. */
  public enum Kind {
    ROLLING(0),
    DAY(TimeUnit.DAYS.toNanos(1) + 1),
    WEEK(TimeUnit.DAYS.toNanos(7) + 1),
    MONTH(TimeUnit.DAYS.toNanos(30) + 1);

    /** The usual length and a nanosecond, which no rolling window has. */
    private final long windowNanos;

    Kind(long windowNanos) {
      this.windowNanos = windowNanos;
    }

    public boolean isCalendar() {
      return this != ROLLING;
    }
  }

  /** A rolling rate, as its text gives it. */
  public Rate(long count, long windowNanos) {
    this(count, windowNanos, Kind.ROLLING);
  }

  public Rate(long count, long windowNanos, Kind kind) {
    this(count, windowNanos, kind, count, 1, 1, BillingCalendar.UTC, 0);
  }

  static Rate of(long count, Kind kind) {
    return new Rate(count, kind.windowNanos, kind);
  }

  Rate counted(long newCapacity, long newSlotNanos, int newMaxSlots) {
    return new Rate(
        count, windowNanos, kind, newCapacity, newSlotNanos, newMaxSlots, calendar, overagePercent);
  }

  /** The same window with room for another number of permits. */
  public Rate resized(long newCount, long newCapacity) {
    return new Rate(newCount, windowNanos, kind, newCapacity, slotNanos, maxSlots, calendar, 0);
  }

  /** A calendar rate that lets a share of its count pass on top. */
  Rate withOveragePercent(int percent) {
    return new Rate(
        count,
        windowNanos,
        kind,
        count + count * percent / 100,
        slotNanos,
        maxSlots,
        calendar,
        percent);
  }

  /** A calendar rate that lets so many permits pass on top, or any number for {@link #ENDLESS}. */
  Rate withOverage(long permits) {
    return resized(count, Math.min(ENDLESS, count + permits));
  }

  /** The same rate for another count, with the same overage. */
  Rate withCount(long other) {
    Rate plain = new Rate(other, windowNanos, kind);
    return overagePercent > 0
        ? plain.withOveragePercent(overagePercent)
        : plain.withOverage(capacity == ENDLESS ? ENDLESS : overage());
  }

  /** How many permits may pass beyond the quota. */
  public long overage() {
    return capacity - quota();
  }

  /** What headers and {@code notify-at} go by. */
  public long quota() {
    return kind.isCalendar() ? count : capacity;
  }

  /** The longest that a permit can count. A calendar's periods vary, and can be drawn out. */
  public long reachNanos() {
    return kind.isCalendar() ? 2 * windowNanos : windowNanos;
  }

  public Rate in(BillingCalendar other) {
    return kind.isCalendar()
        ? new Rate(count, windowNanos, kind, capacity, slotNanos, maxSlots, other, overagePercent)
        : this;
  }

  /** The window's name, such as {@code 1s} or {@code month}. */
  public String window() {
    return kind == Kind.ROLLING ? Durations.format(windowNanos) : Names.of(kind);
  }

  /** Text that the parser reads back. */
  @Override
  public String toString() {
    String rate =
        kind == Kind.ROLLING || kind == Kind.MONTH
            ? count + "/" + window()
            : count + " per calendar " + window();
    if (overagePercent > 0) {
      return rate + " + " + overagePercent + "% overage";
    }
    return overage() == 0
        ? rate
        : rate + (capacity == ENDLESS ? " + overage" : " + " + overage() + " overage");
  }

  /** Whether a data directory keeps its counts. A log of refusals, whose length is odd, is not. */
  public boolean isLong() {
    return kind.isCalendar()
        || (windowNanos >= TimeUnit.DAYS.toNanos(1) && windowNanos % 1_000_000 == 0);
  }
}
