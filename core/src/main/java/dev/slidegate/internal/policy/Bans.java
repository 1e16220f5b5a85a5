package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.CallKind;

/** Counts each key's refusals on this instance, and bans it at {@code ban-after}. */
public final class Bans {
  private final PerKeySettings.Ban settings;
  private final Limit refusals;
  private final MemoryStore counter;

  public Bans(
      String policy,
      PerKeySettings.Ban settings,
      int maxKeys,
      MemoryAccount memory,
      TimeSource time) {
    this.settings = settings;
    this.refusals =
        AlgorithmSettings.of(Algorithm.SLIDING_LOG).limit(policy, settings.after().toString());
    this.counter = new MemoryStore(policy, maxKeys, memory, time);
  }

  /** Counts a refusal by the limit, and says whether it is the one that bans the key. */
  public boolean count(String key) {
    // Refusals in an overflow window may be those of other keys.
    if (counter.mirror(key, refusals, 1, CallKind.INSTANT).remaining() > 0 || !counter.holds(key)) {
      return false;
    }
    counter.reset(key);
    return true;
  }

  public long durationNanos() {
    return settings.forNanos();
  }

  public void forget(String key) {
    counter.reset(key);
  }

  public void forgetAll() {
    counter.resetAll();
  }

  public void sweep() {
    counter.sweep();
  }
}
