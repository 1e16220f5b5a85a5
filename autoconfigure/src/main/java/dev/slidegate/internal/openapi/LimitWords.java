package dev.slidegate.internal.openapi;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A limit as a reader of an API's description would say it. */
final class LimitWords {
  private static final List<TimeUnit> UNITS =
      List.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES, TimeUnit.SECONDS);

  private LimitWords() {}

  static String of(Limit limit) {
    if (limit.isUnlimited()) {
      return "none";
    }
    return Stream.concat(
            limit.rates().stream().map(LimitWords::of),
            Stream.ofNullable(limit.concurrent())
                .map(
                    places ->
                        (places.isAdaptive() ? places.min() + " to " : "")
                            + places.max()
                            + " at a time"))
        .collect(Collectors.joining(", "));
  }

  private static String of(Rate rate) {
    return rate.count()
        + (rate.kind().isCalendar()
            ? " per calendar " + rate.window()
            : " per " + span(rate.windowNanos()));
  }

  private static String span(long nanos) {
    TimeUnit unit =
        UNITS.stream()
            .filter(each -> nanos % each.toNanos(1) == 0)
            .findFirst()
            .orElse(TimeUnit.MILLISECONDS);
    long count = nanos / unit.toNanos(1);
    String plural = unit.name().toLowerCase(Locale.ROOT);
    return count == 1 ? plural.substring(0, plural.length() - 1) : count + " " + plural;
  }
}
