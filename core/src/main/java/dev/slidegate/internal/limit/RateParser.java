package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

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

  private static final Pattern OVERAGE =
      Pattern.compile("(?i)(.*\\p{L}) ?\\+ ?(?:(.+?) ?(%|percent)? ?)?overage");
  private static final int MAX_OVERAGE_PERCENT = 100_000;

  private RateParser() {}

  /** A limit as its text gives it, shortest window first. {@code unlimited} has no parts. */
  public record Parts(List<Rate> rates, @Nullable Places places) {}

  public static Parts parse(String text) {
    String limit = Numbers.tidy(text);
    if (limit.equalsIgnoreCase("unlimited")) {
      return new Parts(List.of(), null);
    }
    SortedMap<Long, Rate> byWindow = new TreeMap<>();
    Places places = null;
    for (String part : BETWEEN_RATES.split(limit.replaceFirst(",$", ""), -1)) {
      Matcher concurrent = CONCURRENT.matcher(part.strip());
      if (concurrent.matches()) {
        if (places != null) {
          throw twice(Places.NAME);
        }
        places = places(concurrent.group(1));
      } else {
        Rate rate = withOverage(part.strip());
        if (byWindow.put(rate.windowNanos(), rate) != null) {
          throw twice(rate.window());
        }
      }
    }
    List<Rate> calendars =
        byWindow.values().stream().filter(rate -> rate.kind().isCalendar()).toList();
    for (Rate rate : calendars.subList(0, Math.max(0, calendars.size() - 1))) {
      if (rate.overage() > 0 || rate.overagePercent() > 0) {
        throw new SettingException(
            "has overage on " + rate.window() + ", which is not its longest calendar rate",
            "Put it on the longest, which is the one that is billed.");
      }
    }
    return new Parts(List.copyOf(byWindow.values()), places);
  }

  private static Places places(String text) {
    String[] bounds = text.split(" ?\\.\\. ?", 2);
    if (bounds.length == 1) {
      return new Places(Numbers.parse(text, 0, Rate.MAX_COUNT));
    }
    long min = Numbers.parse(bounds[0], 1, Rate.MAX_COUNT);
    long max = Numbers.parse(bounds[1], 1, Rate.MAX_COUNT);
    if (min > max) {
      throw new SettingException(
          "has a range of places that runs backwards",
          "Put the lower bound first, as in 5..200 concurrent.");
    }
    return new Places(max, min, max);
  }

  private static Rate withOverage(String text) {
    Matcher parts = OVERAGE.matcher(text);
    if (!parts.matches()) {
      if (text.toLowerCase(Locale.ROOT).contains("overage") || text.matches(".*\\p{L} ?\\+.*")) {
        throw new SettingException(
            "has an overage that cannot be read",
            "Write it like \"1000/month + 500 overage\", with a percentage for the 500, or with no number.");
      }
      return rate(text);
    }
    Rate rate = rate(parts.group(1));
    if (!rate.kind().isCalendar()) {
      throw new SettingException(
          "has overage on the rolling rate " + rate,
          "Put it on a calendar rate, such as 1000/month or 100 per calendar day.");
    }
    if (parts.group(3) != null) {
      return rate.withOveragePercent((int) Numbers.parse(parts.group(2), 0, MAX_OVERAGE_PERCENT));
    }
    return rate.withOverage(
        parts.group(2) == null ? Rate.ENDLESS : Numbers.parse(parts.group(2), 0, Rate.MAX_COUNT));
  }

  private static SettingException twice(String window) {
    return new SettingException("has two rates for the window " + window, "Keep the one you mean.");
  }

  private static Rate rate(String text) {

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
