package dev.slidegate.internal.policy;

import dev.slidegate.KeyBannedEvent;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreDecision;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts how one policy's calls ended, and acts on that with bans and events. */
public final class Outcomes {
  private final Policy policy;
  private final Counts counts;
  private final Events events;
  private final MostRefused mostRefused;
  private final @Nullable Thresholds thresholds;
  private final PerKeySettings.@Nullable Ban ban;
  private volatile boolean hasGlobalKey;

  Outcomes(
      Policy policy,
      PerKeySettings settings,
      Counts counts,
      Events events,
      MostRefused mostRefused) {
    this.policy = policy;
    this.counts = counts;
    this.events = events;
    this.mostRefused = mostRefused;
    this.thresholds =
        settings.notifyAt().isEmpty()
            ? null
            : new Thresholds(policy, settings.notifyAt(), this::publish);
    PerKeySettings.Ban configured = settings.ban();
    this.ban =
        configured == null
            ? null
            : new PerKeySettings.Ban(log(configured.after()), configured.forNanos());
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

  /** Counts a call's final decision. */
  public void count(StoreDecision decision, boolean shadow, String key, boolean secretKey) {
    Cause cause = decision.cause();
    if (cause == null) {
      counts.countAdmission();
    } else {
      countRefusal(cause, shadow, key, secretKey);
    }
  }

  private void countRefusal(Cause cause, boolean shadow, String key, boolean secretKey) {
    mostRefused.record(key, policy.masks(secretKey));
    if (shadow) {
      counts.countShadowRejection();
      counts.countAdmission();
      return;
    }
    counts.rejectionsFor(cause).increment();
    if (ban != null
        && cause == Cause.LIMIT
        && !isShared(key)
        && policy.local().countRefusal(key, ban.after())
        && policy
            .closed()
            .closeNow(
                new LabelledKey(key, policy.label(key, secretKey)), Cause.BANNED, ban.forNanos())) {
      Instant until = policy.wallClock().instant(policy.nowNanos() + ban.forNanos());
      publish(() -> new KeyBannedEvent(policy.name(), key, until));
    }
  }

  /** One client could get everyone in such a window banned. */
  private boolean isShared(String key) {
    return key.equals(Policy.NO_KEY)
        || (hasGlobalKey && key.equals("global"))
        || (!(policy.isRemote() && policy.store().isAvailable()) && !policy.local().holds(key));
  }

  /** Says that some calls have no key of their own, so that {@code global} is everyone. */
  public void noteGlobalKey() {
    hasGlobalKey = true;
  }

  /** Whether it must be told when a call's cost is final. */
  public boolean hasThresholds() {
    return thresholds != null;
  }

  /** Looks for thresholds after a refusal, or an admission whose cost is final. */
  public void decided(String key, StoreDecision decision, long needed) {
    if (thresholds != null) {
      thresholds.check(key, decision, needed);
    }
  }

  /** The same after a call has been settled, or a key charged. */
  public void settled(String key, Limit limit) {
    if (thresholds != null) {
      thresholds.check(key, limit);
    }
  }

  private void publish(Supplier<Object> event) {
    if (!events.offer(policy.name(), event)) {
      counts.countDroppedEvent();
    }
  }
}
