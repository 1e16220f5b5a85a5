package dev.slidegate.internal.store;

import dev.slidegate.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key's usage. The names of these records' components are those of the JSON. */
public record KeyUsage(List<Usage.Rate> rates, @Nullable Instant closedUntil, boolean degraded)
    implements Usage {
  /** One part of the limit. */
  public record Part(String window, long limit, long used, long remaining, Duration resetAfter)
      implements Usage.Rate {
    /**
     * Reads one part.
     *
     * @param clearNanos the time until nothing is counted
     */
    public static Usage.Rate of(
        dev.slidegate.internal.limit.Rate rate, long used, long remaining, long clearNanos) {
      return new Part(
          rate.window(), rate.count(), used, Math.max(0, remaining), Duration.ofNanos(clearNanos));
    }
  }

  public KeyUsage closedUntil(@Nullable Instant end) {
    return new KeyUsage(rates, end, degraded);
  }

  /** The same figures, marked as this instance's own. */
  public KeyUsage asDegraded() {
    return new KeyUsage(rates, closedUntil, true);
  }
}
