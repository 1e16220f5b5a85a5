package dev.slidegate.internal.store;

import dev.slidegate.Usage;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Places;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key's usage. The names of these records' components are those of the JSON. */
public record KeyUsage(List<Usage.Rate> rates, @Nullable Instant closedUntil, boolean degraded)
    implements Usage {
  public static final KeyUsage NOTHING = new KeyUsage(List.of(), null, false);

  /** One part of the limit. */
  public record Part(String window, long limit, long used, long remaining, Duration resetAfter)
      implements Usage.Rate {}

  public static KeyUsage of(Limit limit, List<Reading> readings, long placesHeld) {
    List<Usage.Rate> parts = new ArrayList<>();
    boolean endless = limit.isUnlimited();
    for (int index = 0; index < limit.rateCount(); index++) {
      Reading reading = readings.get(index);
      parts.add(
          new Part(
              limit.rate(index).window(),
              endless ? Long.MAX_VALUE : limit.rate(index).count(),
              reading.used(),
              endless ? Long.MAX_VALUE : reading.remaining(),
              Duration.ofNanos(reading.clearNanos())));
    }
    if (limit.hasPlaces()) {
      parts.add(
          new Part(
              Places.NAME,
              limit.places(),
              placesHeld,
              Math.max(0, limit.places() - placesHeld),
              Duration.ZERO));
    }
    return new KeyUsage(List.copyOf(parts), null, false);
  }

  public KeyUsage closedUntil(@Nullable Instant end) {
    return new KeyUsage(rates, end, degraded);
  }

  /** The same figures, marked as this instance's own or as measured against a guess. */
  public KeyUsage asDegraded() {
    return new KeyUsage(rates, closedUntil, true);
  }
}
