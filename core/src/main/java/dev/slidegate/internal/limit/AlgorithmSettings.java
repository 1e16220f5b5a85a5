package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A policy's algorithm with its settings. It turns the text of a limit into a {@link Limit}. */
public record AlgorithmSettings(Algorithm algorithm, int subWindows, Burst burst) {
  public static final int DEFAULT_SUB_WINDOWS = 20;
  public static final int MAX_SUB_WINDOWS = 10_000;

  /** The algorithm with its defaults. */
  public static AlgorithmSettings of(Algorithm algorithm) {
    return new AlgorithmSettings(algorithm, DEFAULT_SUB_WINDOWS, Burst.DEFAULT);
  }

  public Limit limit(String policy, String text) {
    RateParser.Parts parts = RateParser.parse(text);
    List<Rate> rates = parts.rates();
    boolean several = rates.stream().filter(rate -> rate.kind() == Rate.Kind.ROLLING).count() > 1;
    if (several && algorithm == Algorithm.LEAKY_BUCKET) {
      throw new SettingException(
          "has several rates, and a leaky-bucket has one pace", "Keep one rate.");
    }
    if (several && burst instanceof Burst.Count) {
      throw new SettingException(
          "has several rates, so a burst given as a count is ambiguous",
          "Give the burst as a time, such as 2s.");
    }
    return new Limit(
        policy, algorithm, rates.stream().map(this::counted).toList(), parts.places(), null);
  }

  /** The limit with another count for its one rate, or for {@code concurrent} if that is alone. */
  public Limit withCount(Limit limit, long count) {
    if (!limit.hasRates() && limit.hasPlaces()) {
      return limit.with(List.of(), new Places(count));
    }
    if (limit.rateCount() != 1) {
      throw new SettingException(
          "is a bare count, and the limit " + limit + " does not have exactly one rate",
          "Give limit text, such as \"" + count + "/1m\".");
    }
    Rate only = limit.rate(0);
    return limit.with(List.of(counted(only.withCount(count))), limit.concurrent());
  }

  /**
   * Replaces the parts that have a window of the override's, and keeps the rest. Where the
   * algorithm takes one rolling rate only, the override's replaces it whatever its window. Under
   * {@code unlimited}, calendar rates go on counting.
   */
  public Limit override(Limit limit, Limit override) {
    if (override.isUnlimited()) {
      return limit.with(
          limit.rates().stream()
              .filter(rate -> rate.kind().isCalendar())
              .map(rate -> rate.resized(Rate.ENDLESS, Rate.ENDLESS))
              .toList(),
          null);
    }
    boolean replacesRolling =
        (algorithm == Algorithm.LEAKY_BUCKET || burst instanceof Burst.Count)
            && override.rates().stream().anyMatch(rate -> rate.kind() == Rate.Kind.ROLLING);
    SortedMap<Long, Rate> byWindow = new TreeMap<>();
    for (Rate rate : limit.rates()) {
      if (!replacesRolling || rate.kind() != Rate.Kind.ROLLING) {
        byWindow.put(rate.windowNanos(), rate);
      }
    }
    override.rates().forEach(rate -> byWindow.put(rate.windowNanos(), rate));
    return limit.with(
        List.copyOf(byWindow.values()),
        override.hasPlaces() ? override.concurrent() : limit.concurrent());
  }

  private Rate counted(Rate rate) {
    long count = rate.count();
    if (rate.kind() != Rate.Kind.ROLLING) {
      return rate;
    }
    if (algorithm == Algorithm.SLIDING_WINDOW && count > subWindows) {
      long slotNanos = (rate.windowNanos() + subWindows - 1) / subWindows;
      return rate.counted(count, slotNanos, subWindows + 1);
    }

    long capacity = count == 0 ? 0 : burst.capacity(rate);
    return rate.counted(
        capacity, 1, algorithm.isSliding() ? (int) Math.min(count, Rate.MAX_SLOTS) : 1);
  }
}
