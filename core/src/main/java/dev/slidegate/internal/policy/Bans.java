package dev.slidegate.internal.policy;

import dev.slidegate.KeyBannedEvent;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.time.Timer;
import org.jspecify.annotations.Nullable;

/**
 * A policy's {@code ban-after}: counts each key's refusals, and closes the key that has too many.
 */
final class Bans {
  private final String policy;
  private final PerKeySettings.Ban ban;
  private final Store store;
  private final MemoryStore local;
  private final ClosedKeys closed;
  private final KeyLabels labels;
  private final Timer timer;
  private volatile boolean hasGlobalKey;

  Bans(
      String policy,
      PerKeySettings.Ban ban,
      Store store,
      MemoryStore local,
      ClosedKeys closed,
      KeyLabels labels,
      Timer timer) {
    this.policy = policy;
    this.ban = new PerKeySettings.Ban(log(ban.after()), ban.forNanos());
    this.store = store;
    this.local = local;
    this.closed = closed;
    this.labels = labels;
    this.timer = timer;
  }

  /** A nanosecond shorter, so that among the key's windows it is taken for no rate's. */
  private static Rate log(Rate refusals) {
    return new Rate(
        refusals.count(),
        refusals.windowNanos() - 1,
        Rate.Kind.ROLLING,
        refusals.count(),
        1,
        (int) Math.min(refusals.count(), Rate.MAX_SLOTS),
        BillingCalendar.UTC,
        0);
  }

  /** Returns the event if this refusal bans the key. */
  @Nullable KeyBannedEvent countRefusal(String key, boolean masked) {
    return !isShared(key)
            && local.countRefusal(key, ban.after())
            && closed.closeNow(
                new LabelledKey(key, labels.of(key, masked)), Cause.BANNED, ban.forNanos())
        ? new KeyBannedEvent(
            policy, key, timer.wallClock().instant(timer.nowNanos() + ban.forNanos()))
        : null;
  }

  /** One client could get everyone in such a window banned. */
  private boolean isShared(String key) {
    return key.equals(Policy.NO_KEY)
        || (hasGlobalKey && key.equals("global"))
        || (!(store != local && store.isAvailable()) && !local.holds(key));
  }

  void noteGlobalKey() {
    hasGlobalKey = true;
  }
}
