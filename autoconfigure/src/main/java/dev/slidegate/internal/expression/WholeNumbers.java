package dev.slidegate.internal.expression;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** Reads the value of an expression as a whole number. */
public final class WholeNumbers {
  private static final Pattern DIGITS = Pattern.compile("\\s*\\d{1,100}\\s*");

  private static final Pattern DECIMAL = Pattern.compile("\\s*\\d{1,100}\\.\\d{1,100}\\s*");

  private WholeNumbers() {}

  /**
   * Rounds a fraction up, unless it is only the noise of floating-point arithmetic: 0.000123 times
   * a million is 123.00000000000001, and comes out as 123.
   */
  public static long roundedUpOrNegative(@Nullable Object wrapped) {
    Object value = ObjectUtils.unwrapOptional(wrapped);
    if (value instanceof String text && DECIMAL.matcher(text).matches()) {
      value = Double.valueOf(text);
    }
    if (!(value instanceof Number number) || value instanceof Integer || value instanceof Long) {
      return orNegative(value);
    }
    double amount = number.doubleValue();
    double noise =
        value instanceof Float single
            ? 2 * Math.ulp(single)
            : Math.max(1e-9, 16 * Math.ulp(amount));
    if (Math.abs(amount - Math.rint(amount)) <= noise) {
      return (long) Math.rint(amount);
    }
    return amount > 0 ? (long) Math.ceil(amount) : -1;
  }

  /** A number past a long comes out as the largest long, which no limit holds. */
  public static long orNegative(@Nullable Object wrapped) {
    Object value = ObjectUtils.unwrapOptional(wrapped);
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    if (value instanceof String text) {
      return DIGITS.matcher(text).matches() ? orNegative(Double.valueOf(text)) : -1;
    }
    if (value instanceof Number number) {
      double amount = number.doubleValue(); // Exact far beyond the highest limit.
      return amount == Math.rint(amount) ? (long) amount : -1;
    }
    if (value == null) {
      return -1;
    }
    throw new IllegalStateException(
        "The expression gave a " + value.getClass().getName() + ", not a number");
  }
}
