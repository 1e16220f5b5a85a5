package dev.slidegate.internal.actuate;

import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.shared.Item;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A policy's overrides or its closed keys in the endpoint's JSON, those that end soonest first. */
record KeyListing(int count, List<Entry> items) {
  private static final int MAX_ITEMS = 100;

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
        policy.overrides().items(),
        item ->
            new Entry(
                item.label(), item.value(), null, until(policy, item), item.note(), item.by()));
  }

  static KeyListing closed(Policy policy) {
    return of(
        policy.closed().items(),
        item ->
            new Entry(
                item.label(), null, item.value(), until(policy, item), item.note(), item.by()));
  }

  private static KeyListing of(List<Item> all, Function<Item, Entry> entry) {
    return new KeyListing(
        all.size(),
        all.stream()
            .sorted(Comparator.comparingLong(Item::untilNanos).thenComparing(Item::label))
            .limit(MAX_ITEMS)
            .map(entry)
            .toList());
  }

  private static @Nullable String until(Policy policy, Item item) {
    return item.untilNanos() == Item.FOREVER ? null : instant(policy, item.untilNanos());
  }

  static String instant(Policy policy, long nanos) {
    return format(policy.wallClock().instant(nanos));
  }

  static String format(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
