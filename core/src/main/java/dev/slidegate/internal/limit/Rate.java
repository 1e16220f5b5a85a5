package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.Names;
import java.util.concurrent.TimeUnit;

/**
 * So many permits per window, with all that its algorithm derives from that, worked out once.
 *
 * @param windowNanos a whole number of milliseconds for a rolling rate. For the other kinds it only
 *     tells windows apart and puts them in order.
 * @param capacity the most permits that can pass at once: the count, or a token bucket's burst
 * @param slotNanos calls less than this after a slot's first share that slot; 1 merges only calls
 *     of the same instant
 * @param maxSlots the most slots that a key's window needs; 1 for algorithms that have none
 * @param calendar when a calendar rate turns; a rolling one ignores it
 */
public record Rate(
    long count,
    long windowNanos,
    Kind kind,
    long capacity,
    long slotNanos,
    int maxSlots,
    BillingCalendar calendar) {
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
    this(count, windowNanos, kind, count, 1, 1, BillingCalendar.UTC);
  }

  static Rate of(long count, Kind kind) {
    return new Rate(count, kind.windowNanos, kind);
  }

  Rate counted(long newCapacity, long newSlotNanos, int newMaxSlots) {
    return new Rate(count, windowNanos, kind, newCapacity, newSlotNanos, newMaxSlots, calendar);
  }

  /** The same window with room for another number of permits. */
  public Rate resized(long newCount, long newCapacity) {
    return new Rate(newCount, windowNanos, kind, newCapacity, slotNanos, maxSlots, calendar);
  }

  /** What {@code notify-at} takes its shares of. */
  public long quota() {
    return kind.isCalendar() ? count : capacity;
  }

  /** The longest that a permit can count. A calendar's periods vary, and can be drawn out. */
  public long reachNanos() {
    return kind.isCalendar() ? 2 * windowNanos : windowNanos;
  }

  public Rate in(BillingCalendar other) {
    return kind.isCalendar()
        ? new Rate(count, windowNanos, kind, capacity, slotNanos, maxSlots, other)
        : this;
  }

  /** The window's name, such as {@code 1s} or {@code month}. */
  public String window() {
    return kind == Kind.ROLLING ? Durations.format(windowNanos) : Names.of(kind);
  }

  /** Text that the parser reads back. */
  @Override
  public String toString() {
    return switch (kind) {
      case ROLLING, MONTH -> count + "/" + window();
      case DAY, WEEK -> count + " per calendar " + window();
    };
  }
}
