package dev.slidegate.internal.time;

import dev.slidegate.TimeSource;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A warning about something that may go wrong on every call. It is logged once a minute at most.
 */
public final class RecurringWarning {
  private static final long PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final System.Logger log;
  private final TimeSource time;
  private final AtomicLong nextNanos = new AtomicLong(Long.MIN_VALUE);

  public RecurringWarning(Class<?> source, TimeSource time) {
    this.log = System.getLogger(source.getName());
    this.time = time;
  }

  public void log(String message, @Nullable Throwable cause) {
    long nowNanos = time.nanos();
    long dueNanos = nextNanos.get();
    if (nowNanos >= dueNanos && nextNanos.compareAndSet(dueNanos, nowNanos + PAUSE_NANOS)) {
      log.log(System.Logger.Level.WARNING, message + " This is logged once a minute.", cause);
    }
  }
}
