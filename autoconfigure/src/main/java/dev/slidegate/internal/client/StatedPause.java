package dev.slidegate.internal.client;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;

/** How long an answer asks its client to stay away. Its headers may hold anything. */
final class StatedPause {
  private static final Duration UNSTATED = Duration.ofSeconds(1);
  private static final int MAX_DIGITS = 12;
  private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"");

  /** Draft 12 of the RateLimit header renamed r to a, and t to w. */
  private static final Pattern NOTHING_LEFT = Pattern.compile("; *[ra]=0+\\s*(?:;|$)");

  private static final Pattern UNTIL_MORE = Pattern.compile("; *[tw]=(\\d+)\\s*(?:;|$)");

  /** The three forms of RFC 9110. */
  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .appendOptional(DateTimeFormatter.RFC_1123_DATE_TIME)
          .optionalStart()
          .appendPattern("EEEE, dd-MMM-")
          .appendValueReduced(ChronoField.YEAR, 2, 2, 2000)
          .appendPattern(" HH:mm:ss 'GMT'")
          .optionalEnd()
          .appendPattern("[EEE MMM ppd HH:mm:ss uuuu]")
          .toFormatter(Locale.US)
          .withZone(ZoneOffset.UTC);

  private StatedPause() {}

  /** Zero if it asks for none. */
  static Duration of(int status, HttpHeaders headers, Instant now) {
    String retryAfter = headers.getFirst(HttpHeaders.RETRY_AFTER);
    boolean refusal = status == 429 || (status == 503 && retryAfter != null);
    Optional<Duration> retry =
        refusal && retryAfter != null
            ? retryAfter(retryAfter.strip(), headers, now)
            : Optional.empty();
    return retry.or(() -> untilMoreQuota(headers)).orElse(refusal ? UNSTATED : Duration.ZERO);
  }

  /** A date is measured from the answer's own, since the host's clock may differ from this one. */
  private static Optional<Duration> retryAfter(String text, HttpHeaders headers, Instant now) {
    if (text.matches("\\d+")) {
      return Optional.of(seconds(text));
    }
    Instant sent =
        date(Objects.requireNonNullElse(headers.getFirst(HttpHeaders.DATE), "")).orElse(now);
    return date(text)
        .map(until -> until.isAfter(sent) ? Duration.between(sent, until) : Duration.ZERO);
  }

  private static Optional<Duration> untilMoreQuota(HttpHeaders headers) {
    // No getter of all values links against both Spring Framework 6 and 7.
    List<String> lines = new ArrayList<>();
    headers.forEach(
        (name, values) -> {
          if (name.equalsIgnoreCase("RateLimit")) {
            lines.addAll(values);
          }
        });
    return lines.stream()
        .flatMap(line -> Arrays.stream(QUOTED.matcher(line).replaceAll("").split(",")))
        .filter(NOTHING_LEFT.asPredicate())
        .map(UNTIL_MORE::matcher)
        .map(time -> time.find() ? seconds(time.group(1)) : UNSTATED)
        .max(Comparator.naturalOrder());
  }

  private static Duration seconds(String digits) {
    String number = digits.replaceFirst("^0+(?=\\d)", "");
    return Duration.ofSeconds(
        number.length() > MAX_DIGITS ? Long.MAX_VALUE : Long.parseLong(number));
  }

  private static Optional<Instant> date(String text) {
    try {
      return Optional.of(DATE.parse(text, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
