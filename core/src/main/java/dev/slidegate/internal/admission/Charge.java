package dev.slidegate.internal.admission;

import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.ClosedKeys;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.time.WallClock;
import org.jspecify.annotations.Nullable;

/**
 * What one call owes one policy, under the limit and the mode that applied when it was made. What
 * off and shadow mean for a decision is settled here.
 *
 * @param secretKey whether operators must not see the key
 * @param settlement null if the call keeps its cost, and nobody would tell of its end
 */
public record Charge(
    Policy policy,
    Mode mode,
    String key,
    boolean secretKey,
    LimitChoice choice,
    Limit limit,
    long cost,
    CallKind kind,
    @Nullable Settlement settlement) {

  /** A charge for a call that ends at once, under the policy's present settings. */
  public static Charge of(
      Policy policy, String key, boolean secretKey, LimitChoice choice, long cost) {
    PolicySettings now = policy.settings();
    return new Charge(
        policy,
        now.mode(),
        key,
        secretKey,
        choice,
        policy.limit(now, key, choice),
        cost,
        CallKind.INSTANT,
        null);
  }

  /** The same for a call that ends later. */
  public Charge until(CallKind open, @Nullable Settlement atEnd) {
    return new Charge(policy, mode, key, secretKey, choice, limit, cost, open, atEnd);
  }

  /** The same under the present settings, so that a live change reaches callers who wait. */
  Charge refreshed() {
    Charge now = of(policy, key, secretKey, choice, cost);
    boolean gainsPlace = kind == CallKind.INSTANT && settlement != null && now.limit.hasPlaces();
    return now.until(gainsPlace ? CallKind.OPEN : kind, settlement);
  }

  Charge enforced() {
    return new Charge(policy, Mode.ENFORCE, key, secretKey, choice, limit, cost, kind, settlement);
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
        choice,
        limit,
        sum < 0 ? Long.MAX_VALUE : sum,
        kind.compareTo(twin.kind) > 0 ? kind : twin.kind,
        settlement == null && twin.settlement == null
            ? null
            : new Settlement(
                ending -> Math.min(Rate.MAX_COUNT, finalCost(ending) + twin.finalCost(ending)),
                isProvisional()));
  }

  long finalCost(Ending ending) {
    return settlement == null ? cost : settlement.finalCost().applyAsLong(ending);
  }

  public boolean isEnforced() {
    return mode == Mode.ENFORCE;
  }

  /** Whether {@code count} may give the whole charge back. */
  boolean isProvisional() {
    return settlement != null && settlement.provisional() && isEnforced();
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
    if (mode == Mode.OFF) {
      return StoreDecision.unused(limit);
    }
    Row closure = policy.closure(key);
    if (closure != null) {
      return closed(closure);
    }
    if (limit.isUnlimited()) {
      return StoreDecision.unused(limit);
    }
    if (mayTake && takes(ahead)) {
      return policy.store().take(key, limit, cost, kind, catchUpNanos(lateNanos));
    }
    StoreDecision reading = policy.store().probe(key, limit, probed(ahead), probed(needed()));
    return reading == null ? null : interpret(reading, ahead);
  }

  /** The wait is the limit's if that is known to last longer, so that a retry then passes. */
  private StoreDecision closed(Row closure) {
    StoreDecision reading = isFree() ? null : policy.store().probe(key, limit, 0, probed(needed()));
    long limitNanos =
        reading != null && reading.cause() == Cause.LIMIT ? reading.retryAfterNanos() : 1;
    return StoreDecision.closed(
        limit,
        ClosedKeys.causeOf(closure),
        Math.max(limitNanos, closure.untilNanos() - policy.nowNanos()));
  }

  /** Counts permits for work that is done, whether or not there is room. */
  void overdraw(long permits) {
    if (permits > 0 && !limit.withoutPlaces().isUnlimited()) {
      policy.store().charge(key, limit.withoutPlaces(), permits);
    }
  }

  /** The length of a part's present window, or 0 for {@code concurrent}, which has none. */
  public long windowNanos(int part) {
    Rate rate = limit.rate(part);
    if (!rate.kind().isCalendar()) {
      return rate.kind() == Rate.Kind.ROLLING ? rate.windowNanos() : 0;
    }
    long epochNanos =
        policy.isRemote()
            ? WallClock.systemEpochNanos()
            : policy.nowNanos() + rate.calendar().driftNanos();
    return rate.calendar().periodNanos(rate.kind(), epochNanos);
  }

  /** Pauses the key because a partner asks for it, without blocking or failing. */
  public void pauseKey(long nanos) {
    policy.closed().closeNow(new LabelledKey(key, label()), Cause.PAUSED, nanos);
  }

  /** How operators see the key. */
  public String label() {
    return policy.label(key, secretKey);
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
    return ahead == 0 || reading.cause() == Cause.STORE || reading.cause() == Cause.CONCURRENT
        ? reading
        : reading.refusedFor(Reason.QUEUE, Math.max(1, reading.retryAfterNanos()));
  }

  /** Counts the call's final decision, and returns it as the caller sees it. */
  StoreDecision conclude(StoreDecision decision) {
    if (mode != Mode.OFF) {
      policy.count(decision, mode == Mode.SHADOW, key, secretKey, needed());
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
    return (needed() == 0 && !limit.hasPlaces()) || mode == Mode.OFF || limit.isUnlimited();
  }

  private boolean isTooCostly() {
    return mode != Mode.OFF && needed() > limit.capacity();
  }

  private boolean takes(long ahead) {
    return !isFree() && !isBlocked(ahead);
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
