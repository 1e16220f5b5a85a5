package dev.slidegate.internal.actuate;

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

  /** An override has a limit, and a closed key a cause. */
  record Entry(
      String label,
      @Nullable String limit,
      @Nullable String cause,
      @Nullable String until,
      @Nullable String note,
      @Nullable String by) {}

  static KeyListing overrides(Policy policy) {
    return of(
        policy.overrides().rows(),
        row -> new Entry(row.label(), row.value(), null, until(policy, row), row.note(), row.by()));
  }

  static KeyListing closed(Policy policy) {
    return of(
        policy.closed().rows(),
        row -> new Entry(row.label(), null, row.value(), until(policy, row), row.note(), row.by()));
  }

  private static KeyListing of(List<Row> all, Function<Row, Entry> entry) {
    return new KeyListing(
        all.size(),
        all.stream()
            .sorted(Comparator.comparingLong(Row::untilNanos).thenComparing(Row::label))
            .limit(MAX_ROWS)
            .map(entry)
            .toList());
  }

  private static @Nullable String until(Policy policy, Row row) {
    return row.untilNanos() == Row.FOREVER ? null : instant(policy, row.untilNanos());
  }

  static String instant(Policy policy, long nanos) {
    return format(policy.wallClock().instant(nanos));
  }

  static String format(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
