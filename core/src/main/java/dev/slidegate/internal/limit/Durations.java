package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import java.math.BigInteger;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time in the words that rates use: {@code 5m}, {@code 5 minutes}, {@code PT5M}. */
public final class Durations {
  private static final Pattern AMOUNT_AND_UNIT = Pattern.compile("([-+]?[\\d.,_]*) ?(\\p{L}*)");
  private static final Pattern ISO = Pattern.compile("(?i)-?p[t\\d].*");
  private static final Pattern VARYING = Pattern.compile("mo|mon|months?|y|yrs?|years?");
  private static final long MILLI_NANOS = 1_000_000;
  private static final List<Unit> UNITS =
      List.of(
          new Unit(Duration.ofDays(1), "d", "days?"),
          new Unit(Duration.ofHours(1), "h", "hrs?|hours?"),
          new Unit(Duration.ofMinutes(1), "m", "mins?|minutes?"),
          new Unit(Duration.ofSeconds(1), "s", "secs?|seconds?"),
          new Unit(Duration.ofMillis(1), "ms", "millis|milliseconds?"),
          new Unit(Duration.ofDays(7), "w", "weeks?"));

  private record Unit(Duration length, String symbol, Pattern words) {
    Unit(Duration length, String symbol, String words) {
      this(length, symbol, Pattern.compile(words));
    }
  }

  private Durations() {}

  /** Reads a span of whole milliseconds, from zero to 366 days, into nanoseconds. */
  public static long parseNanos(String text) {
    String span = Numbers.tidy(text);
    Duration length = ISO.matcher(span).matches() ? iso(span) : spoken(span);
    if (length.isNegative() || length.compareTo(Duration.ofNanos(Rate.MAX_WINDOW_NANOS)) > 0) {
      throw outOfRange();
    }
    if (length.toNanos() % MILLI_NANOS != 0) {
      throw new SettingException("is finer than a millisecond", "Use whole milliseconds.");
    }
    return length.toNanos();
  }

  /** Writes a span in the largest unit, up to days, that divides it. */
  public static String format(long nanos) {
    for (Unit unit : UNITS) {
      if (nanos != 0 && nanos % unit.length.toNanos() == 0) {
        return nanos / unit.length.toNanos() + unit.symbol;
      }
    }
    return "0s";
  }

  private static Duration iso(String span) {
    try {
      return Duration.parse(span);
    } catch (DateTimeParseException e) {
      throw new SettingException(
          "is no ISO-8601 duration in days, hours, minutes and seconds",
          "Write it like PT1M or P30D, or simply 1m or 30d.");
    }
  }

  private static Duration spoken(String span) {
    Matcher parts = AMOUNT_AND_UNIT.matcher(span);
    if (!parts.matches()) {
      throw new SettingException(
          "has a time that is not one number and one unit", "Write it like 90s or 15m.");
    }
    String amount = parts.group(1);
    Duration unit = unit(amount.isEmpty() ? "1" : amount, parts.group(2));
    BigInteger units = amount.isEmpty() ? BigInteger.ONE : Numbers.whole(amount);
    if (units.compareTo(BigInteger.valueOf(Rate.MAX_WINDOW_NANOS / MILLI_NANOS)) > 0) {
      throw outOfRange();
    }
    return unit.multipliedBy(units.longValue());
  }

  private static Duration unit(String amount, String typed) {
    String word = typed.toLowerCase(Locale.ROOT);
    if (word.isEmpty()) {
      // Elsewhere in Spring Boot, a bare number is milliseconds.
      String likely = amount.length() > 2 ? "%sms, %<sm or %<ss" : "%sm or %<ss";
      throw new SettingException(
          "has no time unit", "Write the time with one, such as " + likely.formatted(amount) + ".");
    }
    if (typed.equals("M")) {
      throw new SettingException(
          "has a capital M that could mean minutes or months",
          "Write m for minutes. For a month write 30d, or in a limit /month.");
    }
    if (VARYING.matcher(word).matches()) {
      throw new SettingException(
          "uses months or years, whose length varies",
          "Write it in days, such as 30d or 365d. A limit may have one calendar month, as in 1000/month.");
    }
    return UNITS.stream()
        .filter(unit -> word.equals(unit.symbol) || unit.words.matcher(word).matches())
        .findFirst()
        .orElseThrow(
            () ->
                new SettingException(
                    "has the unknown time unit " + SettingException.quote(typed),
                    "Use ms, s, m, h, d or w, or their full words."))
        .length;
  }

  private static SettingException outOfRange() {
    return new SettingException(
        "has a time that is negative or longer than 366 days", "Use a time of at most 366d.");
  }
}
