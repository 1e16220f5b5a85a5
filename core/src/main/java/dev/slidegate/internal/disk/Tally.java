package dev.slidegate.internal.disk;

/**
 * A number and its check in eight bytes. One store changes both, so no crash leaves half a change.
 */
public final class Tally {
  /** Stands for a number that does not fit. */
  public static final long TOO_LARGE = (1L << 48) - 1;

  static final long DAMAGED = -1;

  private Tally() {}

  static long encode(long number) {
    long value = Math.min(number, TOO_LARGE);
    return value << 16 | ((value ^ value >>> 16 ^ value >>> 32 ^ 0x5A3C) & 0xFFFF);
  }

  static long decode(long word) {
    return encode(word >>> 16) == word ? word >>> 16 : DAMAGED;
  }
}
