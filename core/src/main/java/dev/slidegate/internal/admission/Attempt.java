package dev.slidegate.internal.admission;

import dev.slidegate.Reason;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.OpenCall;
import dev.slidegate.internal.store.OpenCalls;
import dev.slidegate.internal.store.RoundTrip;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.table.SharedState;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/*
 * One try at taking every charge of a call, or none. No two charges are for one policy and key.
 *
 * Refusals that are known beforehand are looked for first, so only a race or a remote store makes
 * one policy hold a permit that another then refuses. What can be decided here is decided next, and
 * the rest goes to the shared stores in one round trip. One thread at a time works on an attempt.
 */
final class Attempt {
  /** In place of an index: the call is at the head of no queue. */
  static final int NO_TURN = -1;

  /** They are replaced once, if they were made from tables that had been resting. */
  List<Charge> charges;

  private final @Nullable StoreDecision[] decisions;

  /** For each charge, the permits that others are waiting for. Null while there are none. */
  private long @Nullable [] ahead;

  /** For each provisional charge, its key's count of refunds before the store was asked. */
  private long @Nullable [] givenBackBefore;

  private int decisive = -1;
  private @Nullable CompletableFuture<Attempt> roundTrip;

  private Attempt(List<Charge> charges) {
    this.charges = charges;
    this.decisions = new StoreDecision[charges.size()];
  }

  /**
   * Starts to take the charges.
   *
   * @param turn the index of the charge in whose queue the caller's turn has come
   * @param lateNanos how long ago it came
   */
  static Attempt take(List<Charge> charges, long ticket, int turn, long lateNanos) {
    Attempt attempt = new Attempt(charges);
    CompletableFuture<?> fresh = SharedState.FRESH;
    for (int i = 0; i < charges.size(); i++) {
      CompletableFuture<?> own = charges.get(i).policy().whenFresh();
      fresh = own.isDone() ? fresh : CompletableFuture.allOf(fresh, own);
    }
    attempt.roundTrip =
        fresh.isDone()
            ? attempt.take(ticket, turn, lateNanos)
            : fresh.thenCompose(
                unused -> {
                  attempt.charges = charges.stream().map(Charge::refreshed).toList();
                  return Objects.requireNonNullElse(
                      attempt.take(ticket, turn, lateNanos),
                      CompletableFuture.completedFuture(attempt));
                });
    return attempt;
  }

  private @Nullable CompletableFuture<Attempt> take(long ticket, int turn, long lateNanos) {
    for (int i = 0; i < charges.size(); i++) {
      noteAhead(i, i == turn ? 0 : charges.get(i).permitsAhead(ticket));
    }
    return start(true, turn, lateNanos);
  }

  /** Starts to ask what one charge would meet behind so many permits. Nothing is taken. */
  static Attempt probe(Charge charge, long ahead) {
    Attempt attempt = new Attempt(List.of(charge));
    attempt.noteAhead(0, ahead);
    attempt.roundTrip = attempt.start(false, NO_TURN, 0);
    return attempt;
  }

  private void noteAhead(int index, long permits) {
    if (permits > 0) {
      ahead = ahead != null ? ahead : new long[decisions.length];
      ahead[index] = permits;
    }
  }

  /** Returns the round trip, or null if all is decided. */
  private @Nullable CompletableFuture<Attempt> start(boolean wanted, int turn, long lateNanos) {
    boolean mayTake = wanted;
    for (int i = 0; i < decisions.length; i++) {
      Charge charge = charges.get(i);
      if (charge.isProvisional()) {
        noteRefundsSoFar(i);
      }
      if (decisions.length > 1 && charge.isEnforced()) {
        note(i, charge.knownRefusal(permitsAhead(i)));
        mayTake &= !charge.isBlocked(permitsAhead(i));
      }
    }
    RoundTrip trip = new RoundTrip();
    CompletableFuture<Attempt> answered = null;
    for (int i = 0; i < decisions.length && allowed(); i++) {
      CompletableFuture<StoreDecision> answer =
          charges.get(i).decide(mayTake, permitsAhead(i), i == turn ? lateNanos : 0, trip);
      int index = i;
      if (answer.isDone()) {
        note(index, answer.join());
      } else {
        answered =
            answered == null
                ? answer.thenApply(decision -> note(index, decision))
                : answered.thenCombine(answer, (same, decision) -> note(index, decision));
      }
    }
    if (answered == null || !allowed()) {
      conclude();
      return null;
    }
    answered = answered.thenApply(Attempt::conclude);
    trip.send();
    return answered;
  }

  private Attempt conclude() {
    if (!allowed()) {
      giveBackAll();
      return this;
    }
    for (int i = 0; i < decisions.length; i++) {
      StoreDecision decision = decisions[i];
      if (charges.get(i).share() != null && decision != null && decision.tookPermits()) {
        charges.get(i).noteTaken();
      }
    }
    return this;
  }

  private Attempt note(int index, @Nullable StoreDecision decision) {
    decisions[index] = decision;
    if (decision != null
        && refuses(index)
        && (allowed() || holdNanos(decision) > holdNanos(decisive()))) {
      decisive = index;
    }
    return this;
  }

  static long holdNanos(StoreDecision refusal) {
    return refusal.reason() == Reason.COST ? Long.MAX_VALUE : refusal.retryAfterNanos();
  }

  /** Until then only {@link #decided} and {@link #await} may be used. */
  boolean isDecided() {
    return roundTrip == null;
  }

  CompletableFuture<Attempt> decided() {
    return roundTrip != null ? roundTrip : CompletableFuture.completedFuture(this);
  }

  /**
   * Blocks for the round trip, if there is one. That is short, so an interrupt is kept for later.
   */
  Attempt await() {
    if (roundTrip != null) {
      roundTrip.join();
      roundTrip = null;
    }
    return this;
  }

  /** Brings a charge to its final cost. Call it at most once for each. */
  void settle(int index, long finalCost) {
    StoreDecision decision = decisions[index];
    if (decision == null || !decision.tookPermits()) {
      return;
    }
    Charge charge = charges.get(index);
    boolean givesBack = finalCost < charge.cost();
    if (givesBack) {
      decision.giveBack(charge.cost() - finalCost);
    } else if (finalCost > charge.cost()) {
      // Under the limit that it began with, a bucket would drain at a pace that no longer holds.
      Charge now = charge.refreshed();
      if (!decision.addSurplus(now.limit(), finalCost - charge.cost())) {
        now.overdraw(finalCost - charge.cost());
      }
      now.overdrawShare(finalCost - charge.cost());
    }
    OpenCall call = decision.openCall();
    if (call != null) {
      call.end(givesBack);
    }
    if (givesBack) {
      charge.policy().queues().wake(charge.key());
    }
    if (finalCost > 0 && !charge.isFinal()) {
      charge.noteSettled();
    }
  }

  /** Undoes the attempt, and keeps only the decisions that refuse it. */
  void giveBackAll() {
    for (int i = 0; i < decisions.length; i++) {
      if (!refuses(i)) {
        settle(i, 0);
        decisions[i] = null;
      }
    }
  }

  /** Whether a refused charge might pass once this instance's unfinished calls have ended. */
  boolean dependsOnUnfinishedCalls(int index) {
    Charge charge = charges.get(index);
    StoreDecision refusal = Objects.requireNonNull(decisions[index]);
    if (givenBackBefore == null || !charge.isProvisional()) {
      return false;
    }
    if (refusal.cause() != Cause.LIMIT
        && refusal.cause() != Cause.QUEUE
        && !charge.lacksCredits(refusal)) {
      return false;
    }
    OpenCalls open = charge.policy().local().openCalls();
    long held = open.unsettled(charge.key());
    return (held > 0 && held + refusal.remaining() >= charge.cost())
        || open.givenBack(charge.key()) != givenBackBefore[index]
        || (permitsAhead(index) > 0 && charge.policy().settings().waiting().maxWaitNanos() == 0);
  }

  private void noteRefundsSoFar(int index) {
    if (givenBackBefore == null) {
      givenBackBefore = new long[decisions.length];
    }
    givenBackBefore[index] =
        charges.get(index).policy().local().openCalls().givenBack(charges.get(index).key());
  }

  /** Gives a charge's refusal the reason {@link Reason#QUEUE}, unless it has that already. */
  void refuseForQueue(int index, long retryAfterNanos) {
    StoreDecision refusal = Objects.requireNonNull(decisions[index]);
    if (refusal.cause() != Cause.CONCURRENT) {
      replaceRefusal(index, refusal.refusedFor(Cause.QUEUE, retryAfterNanos));
    }
  }

  /** Puts a truer refusal in the place of a charge's own. */
  void replaceRefusal(int index, StoreDecision refusal) {
    decisions[index] = refusal;
    for (int i = 0; i < decisions.length; i++) {
      note(i, decisions[i]);
    }
  }

  /** A limit that stands in for one which could not be looked up is not the caller's fault. */
  Attempt withoutBlame() {
    for (int i = 0; i < decisions.length; i++) {
      StoreDecision refusal = decisions[i];
      if (refusal != null
          && charges.get(i).choice().guessed()
          && (refusal.cause() == Cause.LIMIT
              || refusal.cause() == Cause.CONCURRENT
              || refusal.cause() == Cause.COST)) {
        replaceRefusal(
            i,
            refusal.refusedFor(
                Cause.STORE, Math.min(holdNanos(refusal), Charge.GUESS_RETRY_NANOS)));
      }
    }
    return this;
  }

  boolean allowed() {
    return decisive < 0;
  }

  /** A charge's decision, or null if another charge's refusal made it moot. */
  @Nullable StoreDecision decision(int index) {
    return decisions[index];
  }

  boolean refuses(int index) {
    StoreDecision decision = decisions[index];
    return decision != null && !decision.allowed() && charges.get(index).isEnforced();
  }

  long permitsAhead(int index) {
    return ahead == null ? 0 : ahead[index];
  }

  /** The charge whose refusal holds the caller back longest or, if there is none, the first. */
  int decisiveIndex() {
    return Math.max(0, decisive);
  }

  StoreDecision decisive() {
    StoreDecision decision = decisions[decisiveIndex()];
    return decision != null ? decision : StoreDecision.unused(charges.get(0).limit());
  }
}
