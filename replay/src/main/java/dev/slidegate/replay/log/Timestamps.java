package dev.slidegate.replay.log;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the times that servers write. Parsing is slow and neighbours repeat, so it remembers. */
final class Timestamps {
  private static final DateTimeFormatter COMMON = format("d/MMM/uuuu:HH:mm:ss");
  private static final DateTimeFormatter ISO = format("uuuu-MM-dd['T'][ ]HH:mm:ss");
  private static final Pattern NUMBER = Pattern.compile("\\d{9,19}(\\.\\d{1,12})?");

  /** The engine's clock counts nanoseconds in a long, which ends in 2262. */
  private static final long END_MILLIS = Instant.parse("2200-01-01T00:00:00Z").toEpochMilli();

  private static final int REMEMBERED = 1024;

  private final Map<String, Long> known = new HashMap<>();
  private String latest = "1970-01-01T00:00:00Z";
  private long latestMillis;

  private static DateTimeFormatter format(String toSeconds) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(toSeconds + "[,SSS]")
        .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
        .appendPattern("[ ][XXX][XX]")
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT)
        .withZone(ZoneOffset.UTC);
  }

  long epochMillis(String line, int start, int end) throws UnreadableLine {
    if (end - start != latest.length() || !line.startsWith(latest, start)) {
      String text = line.substring(start, end);
      Long millis = known.get(text);
      if (millis == null) {
        millis = parse(text);
        if (known.size() == REMEMBERED) {
          known.clear();
        }
        known.put(text, millis);
      }
      latest = text;
      latestMillis = millis;
    }
    return latestMillis;
  }

  private static long parse(String text) throws UnreadableLine {
    long millis;
    try {
      millis =
          NUMBER.matcher(text).matches()
              ? ofNumber(new BigDecimal(text))
              : (text.contains("/") ? COMMON : ISO).parse(text, Instant::from).toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      throw new UnreadableLine("its time is not like 12/May/2024:13:55:36 +0000 or ISO 8601");
    }
    if (millis < 0 || millis >= END_MILLIS) {
      throw new UnreadableLine("its time is before 1970 or after 2199");
    }
    return millis;
  }

  /** Seconds, or a thousandth, millionth or billionth of one: only one gives a likely year. */
  private static long ofNumber(BigDecimal sinceEpoch) {
    int digits = sinceEpoch.precision() - sinceEpoch.scale();
    return sinceEpoch.movePointRight(3 - (digits - 9) / 3 * 3).longValue();
  }
}
