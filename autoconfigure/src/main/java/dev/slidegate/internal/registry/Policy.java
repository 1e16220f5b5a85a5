package dev.slidegate.internal.registry;

import dev.slidegate.Reason;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Store;
import dev.slidegate.internal.window.Verdict;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One running policy: its current limit and mode, its store, its queues and its counts. */
public final class Policy {
  private final PolicySpec spec;
  private final Store store;
  private final Counts counts;
  private final MostRefused mostRefused;
  private final Lines lines;
  private final Map<String, Limit> tiers = new HashMap<>();
  private volatile Limit limit;
  private volatile Mode mode;
  private volatile boolean someKeysSecret;

  Policy(PolicySpec spec, Store store, Counts counts, MostRefused mostRefused, Lines lines) {
    this.spec = spec;
    this.store = store;
    this.counts = counts;
    this.mostRefused = mostRefused;
    this.lines = lines;
    this.limit = spec.limit();
    this.mode = spec.mode();
    spec.tiers().forEach((name, tierLimit) -> tiers.put(anySpelling(name), tierLimit));
    tiers.putAll(spec.tiers());
  }

  public String name() {
    return spec.name();
  }

  /** The settings at start-up. {@link #limit} and {@link #mode} may have been changed since. */
  public PolicySpec spec() {
    return spec;
  }

  public Store store() {
    return store;
  }

  public Counts counts() {
    return counts;
  }

  public MostRefused mostRefused() {
    return mostRefused;
  }

  public int waiting() {
    return lines.waiting();
  }

  public Mode mode() {
    return mode;
  }

  /** Whether some annotation counts secret keys here, whatever the policy's own key is. */
  public boolean hasSecretKeys() {
    return someKeysSecret;
  }

  public void noteSecretKeys() {
    someKeysSecret = true;
  }

  /** The limit of a tier, or the policy's own for a null or unlisted one. */
  public Limit limit(@Nullable String tier) {
    if (tier == null) {
      return limit;
    }
    Limit asWritten = tiers.get(tier);
    return asWritten != null ? asWritten : tiers.getOrDefault(anySpelling(tier), limit);
  }

  /** PRO_PLUS is pro-plus, but pro+ is not pro. */
  private static String anySpelling(String tier) {
    return tier.toLowerCase(Locale.ROOT)
        .replace("-", "")
        .replace("_", "")
        .replace(".", "")
        .replace(" ", "");
  }

  /** Applies at once, to waiting callers too, and keeps what was counted. */
  public void change(Limit newLimit, Mode newMode) {
    limit = newLimit;
    mode = newMode;
    lines.wakeAll();
  }

  Lines lines() {
    return lines;
  }

  void reset(String key) {
    store.reset(key);
    lines.wake(key);
  }

  void resetAll() {
    store.resetAll();
    lines.wakeAll();
  }

  /** Takes permits, unless the limit or a caller with an earlier ticket stands in the way. */
  Verdict take(String key, Limit limit, long cost, long ticket, long catchUpNanos) {
    Verdict verdict = withoutTaking(key, limit, cost, ticket);
    return verdict != null ? verdict : store.take(key, limit, cost, catchUpNanos);
  }

  /** What {@link #take} would answer. */
  Verdict probe(String key, Limit limit, long cost, long ticket) {
    Verdict verdict = withoutTaking(key, limit, cost, ticket);
    return verdict != null ? verdict : store.probe(key, limit, 0, cost);
  }

  /** The refusal that {@link #take} would answer, if the store knows it without being asked. */
  @Nullable Verdict knownRefusal(String key, Limit limit, long cost, long ticket) {
    if (cost == 0 || limit.isUnlimited()) {
      return null;
    }
    Verdict verdict = withoutTaking(key, limit, cost, ticket);
    return verdict != null ? verdict : store.knownRefusal(key, limit, cost);
  }

  /** The verdict on a call that takes nothing whatever the key's usage, or null for any other. */
  private @Nullable Verdict withoutTaking(String key, Limit limit, long cost, long ticket) {
    if (limit.isUnlimited()) {
      return Verdict.unused(limit);
    }
    if (cost == 0) {
      return store.probe(key, limit, 0, 0).waved();
    }
    if (cost > limit.capacity()) {
      return store.probe(key, limit, 0, 0).refusedFor(Reason.COST, 0);
    }
    long ahead = lines.permitsAhead(key, ticket);
    if (ahead == 0) {
      return null;
    }
    Verdict turn = store.probe(key, limit, ahead, cost);
    return turn.reason() == Reason.STORE
        ? turn
        : turn.refusedFor(Reason.QUEUE, Math.max(1, turn.retryAfterNanos()));
  }

  /** Counts a call's final verdict. */
  void count(Verdict verdict, boolean shadow, String key, boolean secretKey) {
    Reason reason = verdict.reason();
    if (reason == null) {
      counts.countAdmission();
      return;
    }
    if (shadow) {
      counts.countShadowRejection();
      counts.countAdmission();
    } else {
      counts.rejectionsFor(reason).increment();
    }
    mostRefused.record(key, secretKey);
  }
}
