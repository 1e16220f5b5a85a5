package dev.slidegate.internal.client;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ways in which hosts say when: a span such as 2.0 or 6m0s, an epoch time, or a date. */
final class StatedTime {
  private static final String NUMBER = "\\d++(?:\\.\\d++)?+";
  private static final Pattern SECONDS_OR_EPOCH = Pattern.compile(NUMBER);
  private static final Pattern PART = Pattern.compile("(" + NUMBER + ")(ms|[smhd])");
  private static final Pattern SPAN = Pattern.compile("(?:" + PART.pattern() + "){1,5}");
  private static final Map<String, Double> UNIT_MILLIS =
      Map.of("ms", 1.0, "s", 1e3, "m", 6e4, "h", 36e5, "d", 864e5);

  /** Epoch times have ten digits in seconds and thirteen in milliseconds. No wait is that long. */
  private static final Pattern EPOCH = Pattern.compile("[1-9]\\d{9}(\\d{3})?(?:\\.\\d+)?");

  /** The three forms of RFC 9110, and that of RFC 3339. */
  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .appendOptional(DateTimeFormatter.RFC_1123_DATE_TIME)
          .appendOptional(DateTimeFormatter.ISO_OFFSET_DATE_TIME)
          .optionalStart()
          .appendPattern("EEEE, dd-MMM-")
          .appendValueReduced(ChronoField.YEAR, 2, 2, 2000)
          .appendPattern(" HH:mm:ss 'GMT'")
          .optionalEnd()
          .appendPattern("[EEE MMM ppd HH:mm:ss uuuu]")
          .toFormatter(Locale.US)
          .withZone(ZoneOffset.UTC);

  private StatedTime() {}

  /** How long after an answer was sent its text means. Empty if it means nothing. */
  static Optional<Duration> from(Instant sent, String text) {
    Matcher epoch = EPOCH.matcher(text);
    if (epoch.matches()) {
      return Optional.of(
          span(
              Double.parseDouble(text) * (epoch.group(1) == null ? 1000 : 1)
                  - sent.toEpochMilli()));
    }
    String parts = SECONDS_OR_EPOCH.matcher(text).matches() ? text + "s" : text;
    if (SPAN.matcher(parts).matches()) {
      return Optional.of(span(PART.matcher(parts).results().mapToDouble(StatedTime::millis).sum()));
    }
    return date(text)
        .map(until -> until.isAfter(sent) ? Duration.between(sent, until) : Duration.ZERO);
  }

  private static double millis(MatchResult part) {
    return Double.parseDouble(part.group(1))
        * Objects.requireNonNull(UNIT_MILLIS.get(part.group(2)));
  }

  private static Duration span(double millis) {
    return millis >= 1e15
        ? Duration.ofSeconds(Long.MAX_VALUE)
        : Duration.ofMillis(Math.max(0, Math.round(millis)));
  }

  static Optional<Instant> date(String text) {
    try {
      return text.isEmpty() ? Optional.empty() : Optional.of(DATE.parse(text, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
