package dev.slidegate.internal.admission;

import dev.slidegate.Decision;
import dev.slidegate.RateLimiter;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.waiting.Waiter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A policy as code sees it. */
public final class Limiter implements RateLimiter {
  /** What calls share that have no key, and no request whose address could stand in. */
  public static final String NO_KEY = "(no key)";

  private static final System.Logger LOG = System.getLogger(Limiter.class.getName());

  private final Policy policy;
  private final SuppliedKeys keys;
  private final boolean secretKeys;
  private final Admitter admitter;
  private final AtomicBoolean warned = new AtomicBoolean();

  Limiter(Policy policy, SuppliedKeys keys, Admitter admitter) {
    this.policy = policy;
    this.keys = keys;
    this.secretKeys = keys.areSecret();
    this.admitter = admitter;
  }

  public Policy policy() {
    return policy;
  }

  public SuppliedKeys keys() {
    return keys;
  }

  @Override
  public Decision tryAcquire(String key, long cost) {
    return admitter.tryAdmit(charge(key, cost));
  }

  @Override
  public Decision acquire(String key, long cost) {
    Admission admission = admitter.admit(List.of(charge(key, cost)));
    if (!admission.allowed()) {
      throw admission.toException();
    }
    return admission;
  }

  @Override
  public CompletableFuture<Decision> acquireAsync(String key, long cost) {
    return whenAdmitted(admitter.admitAsync(List.of(charge(key, cost))), admission -> admission);
  }

  /** A refusal fails the result, and completing the result from outside withdraws the call. */
  private static <T> CompletableFuture<T> whenAdmitted(
      CompletableFuture<Admission> answer, Function<Admission, T> value) {
    CompletableFuture<T> result = new CompletableFuture<>();
    var unused =
        answer.whenComplete(
            (admission, failure) -> {
              if (failure != null || !admission.allowed()) {
                result.completeExceptionally(failure != null ? failure : admission.toException());
              } else if (!result.complete(value.apply(admission))) {
                admission.withdraw();
              }
            });
    var unusedToo = result.whenComplete((admitted, failure) -> answer.cancel(false));
    return result;
  }

  @Override
  public Decision peek(String key) {
    Charge charge = inspection(key);
    return charge.asSeen(probe(charge));
  }

  /**
   * What an enforced call of cost 1 would meet, under the policy's own limit if the tier is
   * unknown.
   */
  public StoreDecision inspect(String key) {
    return probe(inspection(key).enforced());
  }

  private Charge inspection(String key) {
    String counted = counted(key);
    return Charge.of(policy, counted, secretKeys, keys.decideTier() ? tier(counted) : null, 1);
  }

  private static StoreDecision probe(Charge charge) {
    return Attempt.probe(charge, charge.permitsAhead(Waiter.NEWCOMER)).await().decisive();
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
      if (policy.settings().mode() == Mode.OFF) {
        return null;
      }
      if (policy.settings().mode() == Mode.ENFORCE || !keys.decideTier()) {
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

  private Charge charge(String key, long cost) {
    requireValid(cost);
    String counted = counted(key);
    return Charge.of(policy, counted, secretKeys, tier(counted), cost);
  }

  private void requireValid(long cost) {
    if (cost < 0) {
      throw new IllegalArgumentException(
          "The cost under policy " + policy.name() + " is " + cost + ", but cannot be negative");
    }
  }
}
