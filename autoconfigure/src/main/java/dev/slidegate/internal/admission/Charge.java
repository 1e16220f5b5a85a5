package dev.slidegate.internal.admission;

import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import org.jspecify.annotations.Nullable;

/**
 * What one call owes one policy, under the limit and the mode that applied when it was made. What
 * off and shadow mean for a decision is settled here.
 *
 * @param secretKey whether operators must not see the key
 * @param settlement null if the call always keeps its cost
 */
public record Charge(
    Policy policy,
    Mode mode,
    String key,
    boolean secretKey,
    @Nullable String tier,
    Limit limit,
    long cost,
    CallKind kind,
    @Nullable Settlement settlement) {

  /** A charge for a call that ends at once, under the policy's present settings. */
  public static Charge of(
      Policy policy, String key, boolean secretKey, @Nullable String tier, long cost) {
    PolicySettings now = policy.settings();
    return new Charge(
        policy, now.mode(), key, secretKey, tier, now.limit(tier), cost, CallKind.INSTANT, null);
  }

  /** The same for a call that ends later. */
  public Charge until(CallKind open, @Nullable Settlement atEnd) {
    return new Charge(policy, mode, key, secretKey, tier, limit, cost, open, atEnd);
  }

  /** The same under the present settings, so that a live change reaches callers who wait. */
  Charge refreshed() {
    return of(policy, key, secretKey, tier, cost).until(kind, settlement);
  }

  Charge enforced() {
    return new Charge(policy, Mode.ENFORCE, key, secretKey, tier, limit, cost, kind, settlement);
  }

  public boolean sharesWindowWith(Charge other) {
    return policy == other.policy && key.equals(other.key);
  }

  /** Two charges on one window are decided as one, or each would be measured without the other. */
  public Charge plus(Charge twin) {
    long sum = cost + twin.cost;
    return new Charge(
        policy,
        mode,
        key,
        secretKey || twin.secretKey,
        tier,
        limit,
        sum < 0 ? Long.MAX_VALUE : sum,
        kind.compareTo(twin.kind) > 0 ? kind : twin.kind,
        settlement == null && twin.settlement == null
            ? null
            : ending -> finalCost(ending) + twin.finalCost(ending));
  }

  long finalCost(Ending ending) {
    return settlement == null ? cost : settlement.finalCost(ending);
  }

  public boolean isEnforced() {
    return mode == Mode.ENFORCE;
  }

  /** Whether {@code count} may give the whole charge back. */
  boolean isProvisional() {
    return settlement != null && kind == CallKind.OPEN && isEnforced();
  }

  /** The permits that callers with an earlier ticket are waiting for, if that holds this one up. */
  long permitsAhead(long ticket) {
    return isFree() ? 0 : policy.queues().permitsAhead(key, ticket);
  }

  /** Whether it is refused whatever the key has used. */
  boolean isBlocked(long ahead) {
    return ahead > 0 || isTooCostly();
  }

  /**
   * Takes the permits if it may and can, without a round trip.
   *
   * @return null if the store has to be sent a {@link #request}
   */
  @Nullable StoreDecision decideNow(boolean mayTake, long ahead, long lateNanos) {
    if (mode == Mode.OFF || limit.isUnlimited()) {
      return StoreDecision.unused(limit);
    }
    if (mayTake && takes(ahead)) {
      return policy.store().take(key, limit, cost, kind, catchUpNanos(lateNanos));
    }
    StoreDecision reading = policy.store().probe(key, limit, probed(ahead), probed(needed()));
    return reading == null ? null : interpret(reading, ahead);
  }

  StoreRequest request(boolean mayTake, long ahead, long lateNanos) {
    RemoteStore store = (RemoteStore) policy.store();
    return mayTake && takes(ahead)
        ? new StoreRequest(store, key, limit, cost, kind, 0, catchUpNanos(lateNanos), isEnforced())
        : new StoreRequest(
            store, key, limit, probed(needed()), null, probed(ahead), 0, isEnforced());
  }

  /** Turns the store's answer into the decision, which for a free or blocked call it is not. */
  StoreDecision interpret(StoreDecision reading, long ahead) {
    if (isFree()) {
      return reading.letThrough();
    }
    if (isTooCostly()) {
      return reading.refusedFor(Reason.COST, 0);
    }
    return ahead == 0 || reading.reason() == Reason.STORE
        ? reading
        : reading.refusedFor(Reason.QUEUE, Math.max(1, reading.retryAfterNanos()));
  }

  /** Counts the call's final decision, and returns it as the caller sees it. */
  StoreDecision conclude(StoreDecision decision) {
    if (mode != Mode.OFF) {
      policy.count(decision, mode == Mode.SHADOW, key, secretKey);
    }
    return asSeen(decision);
  }

  StoreDecision asSeen(StoreDecision decision) {
    return isEnforced() || decision.allowed() ? decision : decision.letThrough();
  }

  /** The permits that must be free for it to pass. */
  long needed() {
    return kind.needed(cost);
  }

  private boolean isFree() {
    return needed() == 0 || mode == Mode.OFF || limit.isUnlimited();
  }

  private boolean isTooCostly() {
    return mode != Mode.OFF && needed() > limit.capacity();
  }

  private boolean takes(long ahead) {
    return needed() > 0 && !isBlocked(ahead);
  }

  /** A call that can never pass asks only for the readings. */
  private long probed(long permits) {
    return isTooCostly() ? 0 : permits;
  }

  private long catchUpNanos(long lateNanos) {
    return lateNanos > 0 && limit.algorithm().isBucket()
        ? Math.min(lateNanos, Store.MAX_CATCH_UP_NANOS)
        : 0;
  }

  @Override
  public String toString() {
    return cost + " under " + policy.name();
  }
}
