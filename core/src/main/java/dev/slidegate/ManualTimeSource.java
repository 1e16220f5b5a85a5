package dev.slidegate;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** A clock for tests that moves only when told to. Declare it as a bean to put it in charge. */
public final class ManualTimeSource implements TimeSource {
  private final AtomicLong nanos = new AtomicLong();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

  /** Creates a clock that stands at zero. */
  public ManualTimeSource() {}

  @Override
  public long nanos() {
    return nanos.get();
  }

  /**
   * Moves the clock forward in one step. Callers waiting on the memory store whose turn has come
   * are charged before this returns, and resume on their own threads.
   *
   * @throws IllegalArgumentException if the duration is negative
   */
  public void advance(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException("Time cannot advance by the negative " + duration);
    }
    nanos.accumulateAndGet(duration.toNanos(), Math::addExact);
    listeners.forEach(Runnable::run);
  }

  /**
   * Moves the clock forward to an instant, as {@link #advance} does. Zero is the start of 1970 in
   * UTC.
   *
   * @throws IllegalArgumentException if the clock is already past it
   */
  public void advanceTo(Instant instant) {
    advance(Duration.between(Instant.EPOCH.plusNanos(nanos()), instant));
  }

  /** Runs a listener after every later {@link #advance}, on the thread that advanced. */
  public void onAdvance(Runnable listener) {
    listeners.add(listener);
  }
}
