package dev.slidegate.internal.limit;

import java.util.concurrent.TimeUnit;

/** So many permits per window. A window is a whole number of milliseconds. */
public record Rate(long count, long windowNanos) {
  public static final long MAX_COUNT = 1_000_000_000_000L;
  public static final long MAX_WINDOW_NANOS = TimeUnit.DAYS.toNanos(366);

  @Override
  public String toString() {
    return count + "/" + Durations.format(windowNanos);
  }
}
