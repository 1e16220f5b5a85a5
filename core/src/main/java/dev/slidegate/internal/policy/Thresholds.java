package dev.slidegate.internal.policy;

import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.window.Mark;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Finds the keys whose settled usage has reached a share of {@code notify-at}. What a decision says
 * includes the estimates of open calls, so it only tells whether the store needs to be asked.
 */
public final class Thresholds {
  /** From this share on, a refusal counts as having reached the whole. */
  private static final int NEARLY_ALL = 95;

  private final String policy;
  private final List<Integer> percents;
  private final Supplier<PolicySettings> settings;
  private final Store store;
  private final MemoryStore local;
  private final BiFunction<String, Limit, KeyUsage> usage;
  private final Consumer<Supplier<Object>> events;

  Thresholds(
      Supplier<PolicySettings> settings,
      Store store,
      MemoryStore local,
      BiFunction<String, Limit, KeyUsage> usage,
      Consumer<Supplier<Object>> events) {
    this.policy = settings.get().name();
    this.percents = settings.get().perKey().notifyAt();
    this.settings = settings;
    this.store = store;
    this.local = local;
    this.usage = usage;
    this.events = events;
  }

  /** After a call whose cost is final, or a refusal. */
  void check(String key, StoreDecision decision, long needed) {
    Limit limit = decision.appliedLimit();
    Cause cause = decision.cause();
    if (applies(key, limit) && (cause == null || cause == Cause.LIMIT)) {
      int longest = limit.rateCount() - 1;
      check(
          key,
          limit,
          limit.rate(longest).quota() - decision.remaining(longest),
          cause != null,
          cause != null && decision.room(longest) < needed);
    }
  }

  /** After a call has been settled, or a key charged. */
  void check(String key, Limit limit) {
    if (applies(key, limit)) {
      check(key, limit, Rate.ENDLESS, false, false);
    }
  }

  private boolean applies(String key, Limit limit) {
    Limit own = settings.get().limit();
    return canMeasure(limit)
        && !key.equals(Policy.NO_KEY)
        && store.isAvailable()
        && (!own.hasRates() || longest(limit).windowNanos() >= longest(own).windowNanos());
  }

  private void check(
      String key, Limit limit, long atMostUsed, boolean refused, boolean refusedByIt) {
    Rate rate = longest(limit);
    boolean due = false;
    for (int percent : percents) {
      if (reaches(atMostUsed, percent, rate, refusedByIt)) {
        due |= !local.isMarked(key, Mark.id(name(percent, rate)));
      } else if (store != local) {
        // Another instance may have reset the key.
        local.unmark(key, Mark.id(name(percent, rate)));
      }
    }
    if (due) {
      var unused =
          store
              .settled(key, limit, refused)
              .thenAccept(
                  settled ->
                      percents.stream()
                          .filter(percent -> reaches(settled.permits(), percent, rate, refusedByIt))
                          .forEach(percent -> claim(key, limit, percent, settled)));
    }
  }

  private void claim(String key, Limit limit, int percent, Store.Settled settled) {
    Rate rate = longest(limit);
    long periodNanos =
        rate.kind().isCalendar() || limit.algorithm() == Algorithm.FIXED_WINDOW
            ? settled.clearNanos()
            : rate.windowNanos();
    var unused =
        store
            .claim(key, name(percent, rate), periodNanos)
            .thenAccept(
                first -> {
                  if (first) {
                    events.accept(
                        () ->
                            new ThresholdReachedEvent(
                                policy, key, percent, usage.apply(key, limit)));
                  }
                });
  }

  private static boolean reaches(long used, int percent, Rate rate, boolean refusedByIt) {
    return used > 0
        && rate.quota() > 0
        && 100 * used >= (percent == 100 && refusedByIt ? NEARLY_ALL : percent) * rate.quota();
  }

  /** It is stored, so another quota is another claim. */
  private static String name(int percent, Rate rate) {
    return percent + "% of " + rate;
  }

  private static Rate longest(Limit limit) {
    return limit.rate(limit.rateCount() - 1);
  }

  /** A leaky bucket is a pace, full after every call, so it has no shares. */
  public static boolean canMeasure(Limit limit) {
    return limit.hasRates()
        && !limit.isUnlimited()
        && (limit.algorithm() != Algorithm.LEAKY_BUCKET || longest(limit).kind().isCalendar());
  }
}
