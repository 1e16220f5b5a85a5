package dev.slidegate.internal.limit;

/** Exact arithmetic on counts times nanoseconds, which can need more than 64 bits. */
public final class WideMath {
  /** Stands for "more than can matter", and leaves room to add a few such values to a time. */
  public static final long HUGE = Long.MAX_VALUE / 4;

  private WideMath() {}

  /**
   * Returns {@code (a * b + c) / divisor} rounded down, for numbers that are not negative, or
   * {@link #HUGE} if that is less.
   */
  public static long mulAddDiv(long a, long b, long c, long divisor) {
    long product = a * b;
    if (Math.multiplyHigh(a, b) == 0 && (product | (product + c)) >= 0) {
      return Math.min((product + c) / divisor, HUGE);
    }
    long low = product + c;
    long high = Math.multiplyHigh(a, b) + (Long.compareUnsigned(low, product) < 0 ? 1 : 0);
    return high >= divisor ? HUGE : divide(high, low, divisor);
  }

  /** Long division of 128 bits, taking as many bits a step as the remainder leaves room for. */
  private static long divide(long high, long low, long divisor) {
    int room = Long.numberOfLeadingZeros(divisor);
    long remainder = high;
    long quotient = 0;
    for (int left = Long.SIZE; left > 0; ) {
      int bits = Math.min(left, room);
      left -= bits;
      long dividend = (remainder << bits) | ((low >>> left) & ((1L << bits) - 1));
      long digit = Long.divideUnsigned(dividend, divisor);
      quotient = (quotient << bits) | digit;
      remainder = dividend - digit * divisor;
    }
    return quotient < 0 ? HUGE : Math.min(quotient, HUGE);
  }
}
