package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.SettingException;
import java.util.ArrayList;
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
    List<Rate> rates = RateParser.parse(text);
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
    return new Limit(policy, algorithm, rates.stream().map(this::counted).toList());
  }

  /** The limit with another count for its one rate, or for {@code concurrent} if that is alone. */
  public Limit withCount(Limit limit, long count) {
    if (limit.size() != 1 && limit.withoutPlaces().size() != 1) {
      throw new SettingException(
          "is a bare count, and the limit " + limit + " does not have exactly one rate",
          "Give limit text, such as \"" + count + "/1m\".");
    }
    List<Rate> rates = new ArrayList<>(limit.rates());
    rates.set(0, counted(new Rate(count, rates.get(0).windowNanos(), rates.get(0).kind())));
    return new Limit(limit.policy(), algorithm, rates);
  }

  /**
   * Replaces the parts that have a window of the override's, and keeps the rest. Where the
   * algorithm takes one rolling rate only, the override's replaces it whatever its window.
   */
  public Limit override(Limit limit, Limit override) {
    if (override.isUnlimited()) {
      return override;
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
    return byWindow.size() == override.size()
        ? override
        : new Limit(limit.policy(), algorithm, List.copyOf(byWindow.values()));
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
