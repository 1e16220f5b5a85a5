package dev.slidegate.internal.limit;

/** The {@code concurrent} part of a limit: how many of a key's calls may be in flight. */
public record Places(long count) {
  public static final String NAME = "concurrent";

  /** Text that the parser reads back. */
  @Override
  public String toString() {
    return count + " " + NAME;
  }
}
