package dev.slidegate.internal.admission;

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
import dev.slidegate.internal.store.RoundTrip;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.time.WallClock;
import dev.slidegate.internal.waiting.Demand;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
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
    @Nullable Settlement settlement,
    @Nullable Share share) {

  /** A failed look-up is tried again after a second, and may take a few. */
  static final long GUESS_RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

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
        null,
        null);
  }

  /** The same for a call that ends later. */
  public Charge until(CallKind open, @Nullable Settlement atEnd) {
    return new Charge(policy, mode, key, secretKey, choice, limit, cost, open, atEnd, share);
  }

  /** The same as a part of one share. */
  public Charge by(@Nullable Share holder) {
    return holder == null
        ? this
        : new Charge(
            policy,
            mode,
            key,
            secretKey,
            choice,
            limit.shared().whole(),
            cost,
            kind,
            settlement,
            holder);
  }

  /** The same under the present settings, so that a live change reaches callers who wait. */
  public Charge refreshed() {
    return refreshed(choice);
  }

  /** The same with the key's limit looked up anew, which may block. */
  Charge lookedUpAgain() {
    Supplier<LimitChoice> again = choice.again();
    return refreshed(again == null ? choice : again.get());
  }

  private Charge refreshed(LimitChoice latest) {
    Charge now = of(policy, key, secretKey, latest, cost).by(share);
    boolean gainsPlace = kind == CallKind.INSTANT && settlement != null && now.limit.hasPlaces();
    return now.until(gainsPlace ? CallKind.OPEN : kind, settlement);
  }

  Charge enforced() {
    return new Charge(
        policy, Mode.ENFORCE, key, secretKey, choice, limit, cost, kind, settlement, share);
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
                isProvisional()),
        share != null ? share : twin.share);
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
    return isFree() ? 0 : policy.queues().permitsAhead(key, ticket, demand());
  }

  /** Its share, if the limit has a part that is shared. */
  private @Nullable Share holder() {
    return share != null && limit.shared().held().counts() ? share : null;
  }

  /** What ranks it among waiters. Null if it has no share. */
  @Nullable Demand demand() {
    Share holder = share;
    if (holder == null) {
      return null;
    }
    double wanted = limit.hasPlaces() ? 1.0 / Math.max(1, limit.places()) : 0;
    Limit rates = limit.shared().held();
    for (int index = 0; index < rates.rateCount(); index++) {
      wanted = Math.max(wanted, (double) cost / Math.max(1, rates.rate(index).count()));
    }
    return new Demand(holder, wanted, () -> policy.local().shares().fraction(key, holder, limit));
  }

  /** The permits that its admission is known to leave for those who wait behind it. */
  long sparePermits(StoreDecision admitted) {
    if (limit.hasPlaces()) {
      return 0;
    }
    double keptFree =
        share == null
            ? 0
            : policy.local().shares().fraction(key, share, limit)
                * limit.capacity()
                / share.bound().factor();
    return admitted.remaining() - (long) keptFree;
  }

  /** Whether it is refused whatever the key has used. */
  boolean isBlocked(long ahead) {
    return ahead > 0 || isTooCostly();
  }

  /**
   * Takes the permits if it may and can. What needs a shared store is decided once the round trip
   * is sent.
   */
  CompletableFuture<StoreDecision> decide(
      boolean mayTake, long ahead, long lateNanos, RoundTrip trip) {
    StoreDecision moot = withoutStore();
    if (moot != null) {
      return CompletableFuture.completedFuture(moot);
    }
    if (mayTake && !isFree() && !isBlocked(ahead)) {
      boolean unsettled =
          isProvisional()
              || ((policy.outcomes().hasThresholds() || limit.billing() != null) && !isFinal());
      return policy
          .store()
          .decide(
              new StoreRequest(
                  key,
                  limit,
                  cost,
                  kind,
                  0,
                  catchUpNanos(lateNanos),
                  isEnforced(),
                  unsettled,
                  holder()),
              trip);
    }
    return policy
        .store()
        .decide(probe(ahead), trip)
        .thenApply(reading -> interpret(reading, ahead));
  }

  /** The refusal that it would meet, if this instance knows of one. Nothing is taken. */
  @Nullable StoreDecision knownRefusal(long ahead) {
    StoreDecision known = withoutStore();
    if (known == null && !isFree()) {
      StoreDecision reading = policy.store().knownRefusal(probe(ahead));
      known = reading == null ? null : interpret(reading, ahead);
    }
    return known == null || known.allowed() ? null : known;
  }

  /** The decision, if the key's counts have no say in it. */
  private @Nullable StoreDecision withoutStore() {
    Row closure = mode == Mode.OFF ? null : policy.closure(key);
    if (closure != null) {
      return closed(closure);
    }
    return mode == Mode.OFF || !limit.counts() ? StoreDecision.unused(limit) : null;
  }

  /** A call that can never pass asks only for the readings. */
  private StoreRequest probe(long ahead) {
    return isTooCostly()
        ? new StoreRequest(key, limit, 0, null, 0, 0, isEnforced(), false, null)
        : new StoreRequest(key, limit, needed(), null, ahead, 0, isEnforced(), false, holder());
  }

  /** The wait is the limit's if that is known to last longer, so that a retry then passes. */
  private StoreDecision closed(Row closure) {
    StoreDecision reading = isFree() ? null : policy.store().knownRefusal(probe(0));
    long limitNanos =
        reading != null && reading.cause() == Cause.LIMIT ? reading.retryAfterNanos() : 1;
    return StoreDecision.closed(
        limit,
        ClosedKeys.causeOf(closure),
        Math.max(limitNanos, closure.untilNanos() - policy.nowNanos()));
  }

  /** Counts permits for work that is done, whether or not there is room. */
  void overdraw(long permits) {
    if (permits > 0) {
      policy.store().charge(key, limit, permits);
    }
  }

  /** Counts them for its share too. */
  void overdrawShare(long permits) {
    Share holder = holder();
    if (holder != null) {
      policy.store().chargeShare(key, holder, limit, permits);
      policy.shares().note(key, secretKey, holder, limit);
    }
  }

  /** Tells operators and waiters that its share has been given a call. */
  void noteTaken() {
    Share holder = holder();
    if (holder != null) {
      policy.shares().note(key, secretKey, holder, limit);
      if (policy.waiting() > 0) {
        policy.queues().noteGiven(key, Objects.requireNonNull(demand()));
      }
    }
  }

  /** Says that permits have become final. */
  void noteSettled() {
    if (!choice.guessed()) {
      policy.outcomes().settled(key, limit);
    }
  }

  /** Whether its cost is known when it is admitted. */
  boolean isFinal() {
    return kind == CallKind.INSTANT || settlement == null;
  }

  /** The length of a rate's present window. */
  public long windowNanos(int index) {
    Rate rate = limit.rate(index);
    if (!rate.kind().isCalendar()) {
      return rate.windowNanos();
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

  /** Turns the store's answer into the decision, which for a free or blocked call it is not. */
  private StoreDecision interpret(StoreDecision reading, long ahead) {
    if (isFree()) {
      return reading.letThrough();
    }
    if (isTooCostly()) {
      return reading.refusedFor(Cause.COST, 0);
    }
    return ahead == 0
            || reading.cause() == Cause.COST
            || reading.cause() == Cause.STORE
            || reading.cause() == Cause.CONCURRENT
        ? reading
        : reading.refusedFor(Cause.QUEUE, Math.max(1, reading.retryAfterNanos()));
  }

  /** Counts the call's final decision, and returns it as the caller sees it. */
  StoreDecision conclude(StoreDecision decision) {
    if (share != null && decision.cause() == Cause.LIMIT) {
      policy.local().shares().countRefusal(key, share, limit, cost);
    }
    if (mode != Mode.OFF) {
      policy.outcomes().count(decision, mode == Mode.SHADOW, key, secretKey);
      if (!choice.guessed() && (isFinal() || !decision.allowed())) {
        policy.outcomes().decided(key, decision, needed());
      }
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
    return (needed() == 0 && !limit.hasPlaces()) || mode == Mode.OFF || !limit.counts();
  }

  /** Whether no wait would lift a refusal, but a top-up or a refund would. */
  public boolean lacksCredits(StoreDecision refusal) {
    return refusal.cause() == Cause.COST && !isTooCostly();
  }

  boolean isTooCostly() {
    return mode != Mode.OFF && needed() > limit.capacity();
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
