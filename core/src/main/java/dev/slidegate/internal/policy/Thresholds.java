package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.table.Notices;
import java.util.List;
import java.util.function.IntConsumer;

/** Finds the calls that bring a key to a share of {@code notify-at}. */
public final class Thresholds {
  private final List<Integer> percents;
  private final Notices notices;

  public Thresholds(List<Integer> percents, Notices notices) {
    this.percents = percents;
    this.notices = notices;
  }

  /** Reports each share that this call is the first in the fleet to find reached. */
  public void check(String key, StoreDecision decision, long cost, IntConsumer reached) {
    Limit limit = decision.appliedLimit().withoutPlaces();
    Cause cause = decision.cause();
    if (!canMeasure(limit) || (cause != null && cause != Cause.LIMIT)) {
      return;
    }
    int longest = limit.size() - 1;
    Rate rate = limit.rate(longest);

    long remaining = decision.remaining(longest);
    boolean refusedByIt = cause == Cause.LIMIT && remaining < cost;
    long usedPercents = 100 * (rate.capacity() - remaining);
    for (int percent : percents) {
      if (usedPercents >= percent * rate.capacity() || (percent == 100 && refusedByIt)) {
        long periodNanos =
            rate.kind().isCalendar() || limit.algorithm() == Algorithm.FIXED_WINDOW
                ? decision.resetNanos(longest)
                : rate.windowNanos();
        var unused =
            notices
                .claim(key, percent + "% of " + rate, periodNanos)
                .thenAccept(
                    first -> {
                      if (first) {
                        reached.accept(percent);
                      }
                    });
      } else if (percent == percents.get(0)) {
        notices.recheck(key);
      }
    }
  }

  /** A leaky bucket is a pace, full after every call, so it has no shares. */
  public static boolean canMeasure(Limit limit) {
    Limit rates = limit.withoutPlaces();
    return !rates.isUnlimited()
        && (rates.algorithm() != Algorithm.LEAKY_BUCKET
            || rates.rate(rates.size() - 1).kind().isCalendar());
  }

  public Notices notices() {
    return notices;
  }
}
