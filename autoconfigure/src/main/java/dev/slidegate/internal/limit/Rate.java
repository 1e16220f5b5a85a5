package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.Names;
import java.util.concurrent.TimeUnit;

/**
 * One part of a limit: so many permits per window, or so many calls in flight.
 *
 * @param windowNanos a whole number of milliseconds for a rolling rate. For the other kinds it only
 *     tells windows apart and puts them in order.
 */
public record Rate(long count, long windowNanos, Kind kind) {
  public static final long MAX_COUNT = 1_000_000_000_000L;
  public static final long MAX_WINDOW_NANOS = TimeUnit.DAYS.toNanos(366);

  /** How a window moves. Only a rolling one depends on the policy's algorithm. */
  public enum Kind {
    ROLLING(0),
    DAY(TimeUnit.DAYS.toNanos(1) + 1),
    WEEK(TimeUnit.DAYS.toNanos(7) + 1),
    MONTH(TimeUnit.DAYS.toNanos(30) + 1),
    CONCURRENT(Long.MAX_VALUE);

    /** The usual length and a nanosecond, which no rolling window has. */
    private final long windowNanos;

    Kind(long windowNanos) {
      this.windowNanos = windowNanos;
    }

    public boolean isCalendar() {
      return this != ROLLING && this != CONCURRENT;
    }
  }

  /** A rolling rate. */
  public Rate(long count, long windowNanos) {
    this(count, windowNanos, Kind.ROLLING);
  }

  static Rate of(long count, Kind kind) {
    return new Rate(count, kind.windowNanos, kind);
  }

  /** The window's name, such as {@code 1s}, {@code month} or {@code concurrent}. */
  public String window() {
    return kind == Kind.ROLLING ? Durations.format(windowNanos) : Names.of(kind);
  }

  /** Text that the parser reads back. */
  @Override
  public String toString() {
    return switch (kind) {
      case ROLLING, MONTH -> count + "/" + window();
      case DAY, WEEK -> count + " per calendar " + window();
      case CONCURRENT -> count + " concurrent";
    };
  }
}
