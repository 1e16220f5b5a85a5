package dev.slidegate.internal.limit;

import dev.slidegate.internal.text.SettingException;
import java.util.List;

/** A policy's algorithm with its settings. It turns the text of a limit into a {@link Limit}. */
public record AlgorithmSettings(Algorithm algorithm, int subWindows, Burst burst) {
  public static final int DEFAULT_SUB_WINDOWS = 20;
  public static final int MAX_SUB_WINDOWS = 10_000;
  private static final int MAX_LOG_COUNT = 100_000;

  /** The algorithm with its defaults. */
  public static AlgorithmSettings of(Algorithm algorithm) {
    return new AlgorithmSettings(algorithm, DEFAULT_SUB_WINDOWS, Burst.DEFAULT);
  }

  public Limit limit(String policy, String text) {
    List<Rate> rates = RateParser.parse(text);
    if (rates.size() > 1 && algorithm == Algorithm.LEAKY_BUCKET) {
      throw new SettingException(
          "has several rates, and a leaky-bucket has one pace", "Keep one rate.");
    }
    if (rates.size() > 1 && burst instanceof Burst.Count) {
      throw new SettingException(
          "has several rates, so a burst given as a count is ambiguous",
          "Give the burst as a time, such as 2s.");
    }
    return new Limit(policy, algorithm, rates.stream().map(this::quota).toList());
  }

  private Quota quota(Rate rate) {
    long count = rate.count();
    long windowNanos = rate.windowNanos();
    if (algorithm == Algorithm.SLIDING_LOG && count > MAX_LOG_COUNT) {
      throw new SettingException(
          "is too high for sliding-log, whose limit is " + MAX_LOG_COUNT + " timestamps a key",
          "Use algorithm: sliding-window, which keeps the same promise in constant memory.");
    }
    if (algorithm == Algorithm.SLIDING_WINDOW && count > subWindows) {
      long slotNanos = (windowNanos + subWindows - 1) / subWindows;
      return new Quota(count, windowNanos, count, slotNanos, subWindows + 1);
    }
    boolean sliding = algorithm == Algorithm.SLIDING_WINDOW || algorithm == Algorithm.SLIDING_LOG;
    long capacity = count == 0 ? 0 : burst.capacity(rate);
    return new Quota(count, windowNanos, capacity, 1, sliding ? (int) count : 1);
  }
}
