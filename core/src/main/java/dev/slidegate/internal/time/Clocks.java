package dev.slidegate.internal.time;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** Time sources that never step back, which everything else relies on. */
public final class Clocks {
  private Clocks() {}

  /** Reads the wall clock once, so that setting it later neither refills nor locks out anyone. */
  public static TimeSource system() {
    long epochNanos = Duration.between(Instant.EPOCH, Instant.now()).toNanos();
    return new SystemClock(epochNanos - System.nanoTime());
  }

  /** Makes a source stand still while it is behind its own latest reading. */
  public static TimeSource monotonic(TimeSource source) {
    if (source instanceof SystemClock || source instanceof ManualTimeSource) {
      return source;
    }
    AtomicLong latestNanos = new AtomicLong(Long.MIN_VALUE);
    return () -> latestNanos.accumulateAndGet(source.nanos(), Math::max);
  }

  static boolean isSystem(TimeSource source) {
    return source instanceof SystemClock;
  }

  private record SystemClock(long offsetNanos) implements TimeSource {
    @Override
    public long nanos() {
      return System.nanoTime() + offsetNanos;
    }
  }
}
