package dev.slidegate.internal.text;

import java.math.BigInteger;
import java.util.regex.Pattern;

/** Whole numbers as people type them: {@code 1000}, {@code 1_000}, {@code 1,000}. */
public final class Numbers {
  private static final int MAX_TEXT_LENGTH = 1000;
  private static final Pattern WHOLE =
      Pattern.compile("\\+?(\\d+(_\\d+)*|[1-9]\\d{0,2}([, ]\\d{3})+)");

  private static final Pattern NO_DIGITS = Pattern.compile("\\D");
  private static final Pattern SPACES = Pattern.compile("[\\h\\v]+");

  private Numbers() {}

  public static long parse(String text, long min, long max) {
    BigInteger number = whole(tidy(text));
    if (number.compareTo(BigInteger.valueOf(min)) < 0
        || number.compareTo(BigInteger.valueOf(max)) > 0) {
      throw new SettingException(
          "has a number out of range", "Use a number from " + min + " to " + max + ".");
    }
    return number.longValue();
  }

  public static BigInteger whole(String text) {
    if (WHOLE.matcher(text).matches()) {
      return new BigInteger(NO_DIGITS.matcher(text).replaceAll(""));
    }
    if (text.startsWith("-")) {
      throw new SettingException("has a negative number", "Use zero or more.");
    }
    if (text.matches("\\d*[.,][\\d.,]+")) {
      throw new SettingException(
          "has a separator that could mark a fraction or thousands",
          "Use whole numbers: 3/2s for 1.5 a second, 1500ms for 1.5 s, 1000 for a thousand.");
    }
    throw new SettingException("has no whole number where one belongs", "Write it in digits.");
  }

  /** Turns every run of spaces of any kind into one, and drops those at the ends. */
  public static String tidy(String text) {
    if (text.length() > MAX_TEXT_LENGTH) {
      throw new SettingException(
          "is longer than " + MAX_TEXT_LENGTH + " characters", "Write something shorter.");
    }
    return SPACES.matcher(text).replaceAll(" ").strip();
  }
}
