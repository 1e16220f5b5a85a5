package dev.slidegate;

/**
 * The clock behind windows kept in memory and behind all waiting. A bean of this type replaces the
 * default, which is {@link System#nanoTime()} offset once to the Unix epoch. A shared store uses
 * its own clock.
 */
@FunctionalInterface
public interface TimeSource {

  /**
   * Returns the time in nanoseconds. Fixed windows are aligned to its zero. If it steps back, time
   * stands still until it has caught up.
   */
  long nanos();
}
