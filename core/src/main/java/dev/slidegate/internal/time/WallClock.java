package dev.slidegate.internal.time;

import dev.slidegate.TimeSource;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * The date and time of day. An application's {@link TimeSource} is taken at its word. The default
 * one ignores the system clock after its start, so it is corrected by how far the two have drifted.
 */
public final class WallClock {
  /** Smaller differences are left alone, so that readings do not jitter. */
  private static final long TOLERANCE_NANOS = 250_000_000;

  private final TimeSource time;
  private final TimeSource wall;
  private volatile long driftNanos;

  public WallClock(TimeSource time) {
    this(time, Clocks.isSystem(time) ? WallClock::systemEpochNanos : time);
  }

  WallClock(TimeSource time, TimeSource wall) {
    this.time = time;
    this.wall = wall;
  }

  public static long systemEpochNanos() {
    return TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
  }

  /** How far the wall clock is ahead of the time source. */
  public long driftNanos() {
    if (wall != time && Math.abs(wall.nanos() - time.nanos() - driftNanos) > TOLERANCE_NANOS) {
      driftNanos = wall.nanos() - time.nanos();
    }
    return driftNanos;
  }

  /** The instant at which the time source reads so much. */
  public Instant instant(long nanos) {
    return Instant.EPOCH.plusNanos(nanos).plusNanos(driftNanos());
  }
}
