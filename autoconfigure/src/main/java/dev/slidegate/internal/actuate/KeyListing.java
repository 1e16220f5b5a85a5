package dev.slidegate.internal.actuate;

import dev.slidegate.internal.policy.Overrides;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.table.Row;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A policy's overrides or its closed keys in the endpoint's JSON, those that end soonest first. */
record KeyListing(int count, List<Entry> items) {
  private static final int MAX_ROWS = 100;

  /** An override has a limit and its windows, and a closed key a cause. */
  record Entry(
      String label,
      @Nullable String limit,
      @Nullable List<String> windows,
      @Nullable String cause,
      @Nullable String until,
      @Nullable String note,
      @Nullable String by) {}

  static KeyListing overrides(Policy policy, List<Overrides.Listed> overrides) {
    return of(
        overrides,
        Overrides.Listed::row,
        each ->
            new Entry(
                each.row().label(),
                each.row().value(),
                each.windows(),
                null,
                until(policy, each.row()),
                each.row().note(),
                each.row().by()));
  }

  static KeyListing closed(Policy policy) {
    return of(
        policy.closed().rows(),
        row -> row,
        row ->
            new Entry(
                row.label(), null, null, row.value(), until(policy, row), row.note(), row.by()));
  }

  private static <T> KeyListing of(List<T> all, Function<T, Row> row, Function<T, Entry> entry) {
    return new KeyListing(
        all.size(),
        all.stream()
            .sorted(
                Comparator.comparing(
                    row, Comparator.comparingLong(Row::untilNanos).thenComparing(Row::label)))
            .limit(MAX_ROWS)
            .map(entry)
            .toList());
  }

  private static @Nullable String until(Policy policy, Row row) {
    return row.untilNanos() == Row.FOREVER ? null : instant(policy, row.untilNanos());
  }

  /** Rounded, so that an end at midnight reads so on every instance. */
  static String instant(Policy policy, long nanos) {
    return format(policy.wallClock().instant(nanos).plusMillis(500));
  }

  static String format(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
