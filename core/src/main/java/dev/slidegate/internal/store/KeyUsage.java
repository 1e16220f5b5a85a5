package dev.slidegate.internal.store;

import dev.slidegate.Usage;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Places;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A key's usage. The names of these records' components are those of the JSON. */
public record KeyUsage(
    List<Usage.Rate> rates, @Nullable Instant closedUntil, boolean degraded, long credits)
    implements Usage {
  public static final KeyUsage NOTHING = new KeyUsage(List.of(), null, false, 0);

  /** One part of the limit. */
  public record Part(
      String window,
      long limit,
      long used,
      long remaining,
      Duration resetAfter,
      long overage,
      @Nullable Instant periodStart,
      @Nullable Instant periodEnd)
      implements Usage.Rate {}

  /**
   * What a key's account says: its balance, and the overage that is booked for its quota's period.
   */
  public record Balance(long credits, long overage) {}

  /** Takes the time of the readings, since the epoch. */
  public static KeyUsage of(
      Limit limit,
      List<Reading> readings,
      long placesHeld,
      @Nullable Balance balance,
      long epochNanos) {
    List<Usage.Rate> parts = new ArrayList<>();
    boolean endless = limit.isUnlimited();
    for (int index = 0; index < limit.rateCount(); index++) {
      var rate = limit.rate(index);
      Reading reading = readings.get(index);
      long overage = 0;
      Instant start = null;
      Instant end = null;
      if (rate.kind().isCalendar()) {
        overage =
            balance != null && rate.equals(limit.quota())
                ? balance.overage
                : Math.max(0, reading.used() - rate.count());
        start = Instant.EPOCH.plusNanos(rate.calendar().periodStart(rate.kind(), epochNanos));
        // Periods end at whole minutes, and the two times were not read together.
        end =
            Instant.EPOCH
                .plusNanos(epochNanos + reading.resetNanos())
                .plusSeconds(30)
                .truncatedTo(ChronoUnit.MINUTES);
      }
      parts.add(
          new Part(
              rate.window(),
              endless ? Long.MAX_VALUE : rate.count(),
              reading.used(),
              endless ? Long.MAX_VALUE : Math.max(0, reading.remaining() - rate.overage()),
              Duration.ofNanos(reading.clearNanos()),
              overage,
              start,
              end));
    }
    if (limit.hasPlaces()) {
      parts.add(
          new Part(
              Places.NAME,
              limit.places(),
              placesHeld,
              Math.max(0, limit.places() - placesHeld),
              Duration.ZERO,
              0,
              null,
              null));
    }
    return new KeyUsage(List.copyOf(parts), null, false, balance == null ? 0 : balance.credits);
  }

  public KeyUsage closedUntil(@Nullable Instant end) {
    return new KeyUsage(rates, end, degraded, credits);
  }

  /** With further parts after its own. */
  public KeyUsage and(KeyUsage more) {
    return new KeyUsage(
        Stream.concat(rates.stream(), more.rates.stream()).toList(),
        closedUntil,
        degraded,
        credits);
  }

  public KeyUsage withCredits(long balance) {
    return new KeyUsage(rates, closedUntil, degraded, balance);
  }

  /** The same figures, marked as this instance's own or as measured against a guess. */
  public KeyUsage asDegraded() {
    return new KeyUsage(rates, closedUntil, true, credits);
  }
}
