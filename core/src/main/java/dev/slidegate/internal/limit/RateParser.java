package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads limits as people type them, such as {@code 10/1s, 1,000 requests per day}. */
public final class RateParser {
  /** Any comma but one between a digit and exactly three more, which groups thousands. */
  private static final Pattern BETWEEN_RATES = Pattern.compile("(?<!\\d),|,(?!\\d{3}(?!\\d))");

  private static final Pattern RATE =
      Pattern.compile("(?i)(.+?) ?(?:r|reqs?|requests?|calls?)? ?(?:/|per) ?(.*)");

  private static final Pattern CONCURRENT =
      Pattern.compile("(?i)(.+?) ?concurrent(?: (?:requests?|calls?))?");
  private static final Pattern CALENDAR =
      Pattern.compile("(?i)(?:1 ?)?(?:calendar[ -]?(day|week|month)|months?)");

  private RateParser() {}

  /** Returns the rates, shortest window first, or none for {@code unlimited}. */
  public static List<Rate> parse(String text) {
    String limit = Numbers.tidy(text);
    if (limit.equalsIgnoreCase("unlimited")) {
      return List.of();
    }
    List<Rate> rates = new ArrayList<>();
    for (String part : BETWEEN_RATES.split(limit.replaceFirst(",$", ""), -1)) {
      Rate rate = rate(part.strip());
      if (rates.stream().anyMatch(other -> other.windowNanos() == rate.windowNanos())) {
        throw new SettingException(
            "has two rates for the window " + rate.window(), "Keep the one you mean.");
      }
      rates.add(rate);
    }
    rates.sort(Comparator.comparingLong(Rate::windowNanos));
    return List.copyOf(rates);
  }

  private static Rate rate(String text) {
    Matcher concurrent = CONCURRENT.matcher(text);
    if (concurrent.matches()) {
      return Rate.of(Numbers.parse(concurrent.group(1), 0, Rate.MAX_COUNT), Rate.Kind.CONCURRENT);
    }
    Matcher parts = RATE.matcher(text);
    if (!parts.matches()) {
      throw text.matches("\\d[\\d_,]*")
          ? new SettingException(
              "has the count " + text + " with no window",
              "Say per what, such as %s/1s or %<s/1m.".formatted(text))
          : new SettingException(
              "is not a list of rates",
              "Write a count and a window, such as 100/1m or \"10/1s, 1000/1d\", or unlimited.");
    }
    long count = Numbers.parse(parts.group(1), 0, Rate.MAX_COUNT);
    Matcher calendar = CALENDAR.matcher(parts.group(2));
    if (calendar.matches()) {
      String period = Objects.requireNonNullElse(calendar.group(1), "month");
      return Rate.of(count, Rate.Kind.valueOf(period.toUpperCase(Locale.ROOT)));
    }
    long windowNanos = Durations.parseNanos(parts.group(2));
    if (windowNanos == 0) {
      throw new SettingException("has a window of zero", "Use a window of at least 1ms.");
    }
    return new Rate(count, windowNanos);
  }
}
