package dev.slidegate.internal.policy;

import dev.slidegate.KeyBannedEvent;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreDecision;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts how one policy's calls ended, and acts on that with bans and events. */
public final class Outcomes {
  private final boolean showKeys;
  private final Counts counts;
  private final MostRefused mostRefused;
  private final @Nullable Thresholds thresholds;
  private final @Nullable Bans bans;
  private final Consumer<Supplier<Object>> events;

  Outcomes(
      boolean showKeys,
      Counts counts,
      MostRefused mostRefused,
      @Nullable Thresholds thresholds,
      @Nullable Bans bans,
      Consumer<Supplier<Object>> events) {
    this.showKeys = showKeys;
    this.counts = counts;
    this.mostRefused = mostRefused;
    this.thresholds = thresholds;
    this.bans = bans;
    this.events = events;
  }

  /** Counts a call's final decision. */
  public void count(StoreDecision decision, boolean shadow, String key, boolean secretKey) {
    Cause cause = decision.cause();
    if (cause == null) {
      counts.countAdmission();
    } else {
      countRefusal(decision.isForShare() ? Cause.SHARE : cause, shadow, key, secretKey);
    }
  }

  private void countRefusal(Cause cause, boolean shadow, String key, boolean secretKey) {
    boolean masked = secretKey && !showKeys;
    mostRefused.record(key, masked);
    if (shadow) {
      counts.countShadowRejection();
      counts.countAdmission();
      return;
    }
    counts.rejectionsFor(cause).increment();
    KeyBannedEvent banned =
        bans != null && cause == Cause.LIMIT ? bans.countRefusal(key, masked) : null;
    if (banned != null) {
      events.accept(() -> banned);
    }
  }

  /** Says that some calls have no key of their own, so that {@code global} is everyone. */
  public void noteGlobalKey() {
    if (bans != null) {
      bans.noteGlobalKey();
    }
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
}
