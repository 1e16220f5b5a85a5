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
    return new Limit(policy, algorithm, rates.stream().map(this::quota).toList());
  }

  /** The limit with another count for its one rate, or for {@code concurrent} if that is alone. */
  public Limit withCount(Limit limit, long count) {
    if (limit.size() != 1 && limit.withoutPlaces().size() != 1) {
      throw new SettingException(
          "is a bare count, and the limit " + limit + " does not have exactly one rate",
          "Give limit text, such as \"" + count + "/1m\".");
    }
    List<Quota> quotas = new ArrayList<>(limit.quotas());
    quotas.set(0, quota(new Rate(count, quotas.get(0).windowNanos(), quotas.get(0).kind())));
    return new Limit(limit.policy(), algorithm, quotas);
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
            && override.quotas().stream().anyMatch(quota -> quota.kind() == Rate.Kind.ROLLING);
    SortedMap<Long, Quota> byWindow = new TreeMap<>();
    for (Quota quota : limit.quotas()) {
      if (!replacesRolling || quota.kind() != Rate.Kind.ROLLING) {
        byWindow.put(quota.windowNanos(), quota);
      }
    }
    override.quotas().forEach(quota -> byWindow.put(quota.windowNanos(), quota));
    return byWindow.size() == override.size()
        ? override
        : new Limit(limit.policy(), algorithm, List.copyOf(byWindow.values()));
  }

  private Quota quota(Rate rate) {
    long count = rate.count();
    if (rate.kind() != Rate.Kind.ROLLING) {
      return new Quota(rate, count, 1, 1);
    }
    if (algorithm == Algorithm.SLIDING_WINDOW && count > subWindows) {
      long slotNanos = (rate.windowNanos() + subWindows - 1) / subWindows;
      return new Quota(rate, count, slotNanos, subWindows + 1);
    }

    long capacity = count == 0 ? 0 : burst.capacity(rate);
    return new Quota(
        rate, capacity, 1, algorithm.isSliding() ? (int) Math.min(count, Quota.MAX_SLOTS) : 1);
  }
}
