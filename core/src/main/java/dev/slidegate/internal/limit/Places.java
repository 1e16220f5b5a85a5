package dev.slidegate.internal.limit;

/**
 * The {@code concurrent} part of a limit: how many of a key's calls may be in flight.
 *
 * @param count what applies now. Between different bounds each instance finds it by itself, from
 *     the highest on.
 */
public record Places(long count, long min, long max) {
  public static final String NAME = "concurrent";

  public Places(long count) {
    this(count, count, count);
  }

  public boolean isAdaptive() {
    return min < max;
  }

  /** The same bounds with the nearest count. */
  public Places sized(long wanted) {
    return new Places(Math.max(min, Math.min(max, wanted)), min, max);
  }

  /** Text that the parser reads back. */
  @Override
  public String toString() {
    return (isAdaptive() ? min + ".." + max : count) + " " + NAME;
  }
}
