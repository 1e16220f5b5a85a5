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

  /**
   * Sets the default source forward to a time that an earlier process has seen, if it is behind. A
   * system clock that steps back between two runs is then as harmless as within one.
   */
  public static TimeSource notBefore(TimeSource source, long nanos) {
    return source instanceof SystemClock clock && clock.nanos() < nanos
        ? new SystemClock(nanos - System.nanoTime())
        : source;
  }
}
