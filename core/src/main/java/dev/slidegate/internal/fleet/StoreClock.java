package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import org.jspecify.annotations.Nullable;

/**
 * The time that a shared store decides by: its own, unless a test gives one.
 *
 * @param local this instance's clock for spans that the store will see too
 */
public record StoreClock(@Nullable TimeSource given, TimeSource local) {
  /** In place of a time, has the store read its own clock. */
  public static final long OWN_MICROS = -1;

  public static final StoreClock OWN = new StoreClock(null, System::nanoTime);

  /** What to tell the store. */
  public long micros() {
    return given == null ? OWN_MICROS : given.nanos() / 1000;
  }
}
