package dev.slidegate.internal.registry;

import dev.slidegate.Decision;
import dev.slidegate.RateLimiter;
import dev.slidegate.internal.window.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A policy as code sees it. */
public final class Limiter implements RateLimiter {
  /** What calls share that have no key, and no request whose address could stand in. */
  public static final String NO_KEY = "(no key)";

  private static final System.Logger LOG = System.getLogger(Limiter.class.getName());

  private final Policy policy;
  private final SuppliedKeys keys;
  private final boolean secretKeys;
  private final Usher usher;
  private final AtomicBoolean warned = new AtomicBoolean();

  Limiter(Policy policy, SuppliedKeys keys, Usher usher) {
    this.policy = policy;
    this.keys = keys;
    this.secretKeys = keys.areSecret();
    this.usher = usher;
  }

  public Policy policy() {
    return policy;
  }

  public SuppliedKeys keys() {
    return keys;
  }

  @Override
  public Decision tryAcquire(String key, long cost) {
    requireValid(cost);
    Mode mode = policy.mode();
    if (mode == Mode.OFF) {
      return Verdict.unused(policy.limit(null));
    }
    String counted = counted(key);
    Verdict verdict = policy.take(counted, policy.limit(tier(counted)), cost, Waiter.NEWCOMER, 0);
    policy.count(verdict, mode == Mode.SHADOW, counted, secretKeys);
    return mode == Mode.SHADOW ? verdict.waved() : verdict;
  }

  @Override
  public Decision acquire(String key, long cost) {
    Outcome outcome = usher.acquire(charge(key, cost));
    if (!outcome.allowed()) {
      throw outcome.toException();
    }
    return outcome;
  }

  @Override
  public CompletableFuture<Decision> acquireAsync(String key, long cost) {
    CompletableFuture<Decision> result = new CompletableFuture<>();
    usher.acquireAsync(charge(key, cost), result);
    return result;
  }

  @Override
  public Decision peek(String key) {
    Mode mode = policy.mode();
    if (mode == Mode.OFF) {
      return Verdict.unused(policy.limit(null));
    }
    return mode == Mode.SHADOW ? inspect(key).waved() : inspect(key);
  }

  /**
   * What an enforced call of cost 1 would meet, under the policy's own limit if the tier is
   * unknown.
   */
  public Verdict inspect(String key) {
    String counted = counted(key);
    String tier = keys.decideTier() ? tier(counted) : null;
    return policy.probe(counted, policy.limit(tier), 1, Waiter.NEWCOMER);
  }

  @Override
  public void reset(String key) {
    (isMissing(key) ? List.of(NO_KEY) : keys.countedAnywhere(key)).forEach(policy::reset);
  }

  /** The text under which a supplied key is counted. */
  public String counted(String key) {
    return isMissing(key) ? NO_KEY : keys.counted(key);
  }

  private static boolean isMissing(@Nullable String key) {
    return key == null || key.isBlank();
  }

  /** A shadow policy fails no call, so there a tier whose expression fails is no tier. */
  private @Nullable String tier(String counted) {
    try {
      return keys.tier(counted);
    } catch (RuntimeException e) {
      if (policy.mode() != Mode.SHADOW || !keys.decideTier()) {
        throw e;
      }
      if (!warned.getAndSet(true)) {
        LOG.log(
            System.Logger.Level.WARNING,
            "Shadow policy "
                + policy.name()
                + " counts calls whose tier fails under its own limit. This is logged once.",
            e);
      }
      return null;
    }
  }

  private List<Charge> charge(String key, long cost) {
    requireValid(cost);
    String counted = counted(key);
    String tier = policy.mode() == Mode.OFF ? null : tier(counted);
    return List.of(new Charge(policy, counted, secretKeys, tier, cost));
  }

  private void requireValid(long cost) {
    if (cost < 0) {
      throw new IllegalArgumentException(
          "The cost under policy " + policy.name() + " is " + cost + ", but cannot be negative");
    }
  }
}
