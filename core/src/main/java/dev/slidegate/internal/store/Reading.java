package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.window.Window;

/**
 * How one key stands under one rate.
 *
 * @param resetNanos the time until there is more room or, if the rate holds a call back, its wait
 * @param clearNanos the time until nothing counts
 */
public record Reading(long remaining, long resetNanos, long used, long clearNanos) {

  /** Reads a window. A wait of 0 says that it holds no call back. */
  public static Reading of(Window window, Rate rate, long waitNanos, long nowNanos) {
    return new Reading(
        window.remaining(rate, nowNanos),
        waitNanos > 0 ? waitNanos : window.resetNanos(rate, nowNanos),
        window.used(rate, nowNanos),
        window.clearNanos(rate, nowNanos));
  }
}
