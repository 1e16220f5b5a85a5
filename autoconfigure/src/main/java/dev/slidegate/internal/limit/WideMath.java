package dev.slidegate.internal.limit;

import java.math.BigInteger;

/** Exact arithmetic on counts times nanoseconds, which can need more than 64 bits. */
public final class WideMath {
  /** Stands for "more than can matter", and leaves room to add a few such values to a time. */
  public static final long HUGE = Long.MAX_VALUE / 4;

  private WideMath() {}

  /** Returns {@code (a * b + c) / divisor} rounded down, or {@link #HUGE} if that is less. */
  public static long mulAddDiv(long a, long b, long c, long divisor) {
    long product = a * b;
    if (Math.multiplyHigh(a, b) == 0 && (product | (product + c)) >= 0) {
      return Math.min((product + c) / divisor, HUGE);
    }
    return BigInteger.valueOf(a)
        .multiply(BigInteger.valueOf(b))
        .add(BigInteger.valueOf(c))
        .divide(BigInteger.valueOf(divisor))
        .min(BigInteger.valueOf(HUGE))
        .longValue();
  }
}
