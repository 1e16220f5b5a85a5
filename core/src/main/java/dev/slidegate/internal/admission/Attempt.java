package dev.slidegate.internal.admission;

import dev.slidegate.Reason;
import dev.slidegate.internal.policy.UnfinishedCalls;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/*
 * One try at taking every charge of a call, or none. No two charges are for one policy and key.
 *
 * Refusals that are known beforehand are looked for first, so only a race or a remote store makes
 * one policy hold a permit that another then refuses. What can be decided here is decided next, and
 * the rest goes to the remote store in one round trip. One thread at a time works on an attempt.
 */
final class Attempt {
  /** In place of an index: the call is at the head of no queue. */
  static final int NO_TURN = -1;

  final List<Charge> charges;
  private final @Nullable StoreDecision[] decisions;

  /** For each charge, the permits that others are waiting for. Null while there are none. */
  private long @Nullable [] ahead;

  /** For each provisional charge, its key's count of refunds before the store was asked. */
  private long @Nullable [] givenBackBefore;

  /** For each charge that holds a place, what frees it. */
  private @Nullable Runnable @Nullable [] places;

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
    for (int i = 0; i < charges.size(); i++) {
      attempt.noteAhead(i, i == turn ? 0 : charges.get(i).permitsAhead(ticket));
    }
    attempt.start(true, turn, lateNanos);
    return attempt;
  }

  /** Starts to ask what one charge would meet behind so many permits. Nothing is taken. */
  static Attempt probe(Charge charge, long ahead) {
    Attempt attempt = new Attempt(List.of(charge));
    attempt.noteAhead(0, ahead);
    attempt.start(false, NO_TURN, 0);
    return attempt;
  }

  private void noteAhead(int index, long permits) {
    if (permits > 0) {
      ahead = ahead != null ? ahead : new long[decisions.length];
      ahead[index] = permits;
    }
  }

  private void start(boolean wanted, int turn, long lateNanos) {
    boolean mayTake = wanted;
    for (int i = 0; i < decisions.length; i++) {
      Charge charge = charges.get(i);
      if (charge.isProvisional()) {
        noteRefundsSoFar(i);
      }
      if (decisions.length > 1 && charge.isEnforced()) {
        StoreDecision known = charge.decideNow(false, permitsAhead(i), 0);
        note(i, known == null || known.allowed() ? null : known);
        mayTake &= !charge.isBlocked(permitsAhead(i));
      }
    }
    boolean unanswered = false;
    for (int i = 0; i < decisions.length && allowed(); i++) {
      takeNow(i, mayTake, i == turn ? lateNanos : 0);
      unanswered |= decisions[i] == null;
    }
    if (!allowed()) {
      giveBackAll();
    } else if (unanswered) {
      send(mayTake, turn, lateNanos);
    }
  }

  private void takeNow(int index, boolean mayTake, long lateNanos) {
    Charge charge = charges.get(index);
    if (charge.isProvisional()) {
      // Whoever is refused for these permits must find them among the unfinished.
      synchronized (unfinished(index)) {
        note(index, charge.decideNow(mayTake, permitsAhead(index), lateNanos));
      }
    } else {
      note(index, charge.decideNow(mayTake, permitsAhead(index), lateNanos));
    }
  }

  private void send(boolean mayTake, int turn, long lateNanos) {
    List<StoreRequest> requests = new ArrayList<>(decisions.length);
    for (int i = 0; i < decisions.length; i++) {
      if (decisions[i] == null) {
        requests.add(charges.get(i).request(mayTake, permitsAhead(i), i == turn ? lateNanos : 0));
      }
    }
    roundTrip = requests.get(0).store().decide(requests).thenApply(this::receive);
  }

  private Attempt receive(List<StoreDecision> answers) {
    Iterator<StoreDecision> next = answers.iterator();
    for (int i = 0; i < decisions.length; i++) {
      if (decisions[i] == null) {
        note(i, charges.get(i).interpret(next.next(), permitsAhead(i)));
      }
    }
    if (!allowed()) {
      giveBackAll();
    }
    return this;
  }

  private void note(int index, @Nullable StoreDecision decision) {
    decisions[index] = decision;
    if (decision == null) {
      return;
    }
    Charge charge = charges.get(index);
    if (decision.tookPermits() && charge.isProvisional()) {
      unfinished(index).begin(charge.key(), charge.cost());
    }
    if (decision.holdsPlace()) {
      if (places == null) {
        places = new Runnable[decisions.length];
      }
      places[index] = charge.policy().inFlight().hold(charge.key(), decision);
    }
    if (refuses(index) && (allowed() || holdNanos(decision) > holdNanos(decisive()))) {
      decisive = index;
    }
  }

  private static long holdNanos(StoreDecision refusal) {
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
      charge.refreshed().overdraw(finalCost - charge.cost());
    }
    Runnable place = places == null ? null : places[index];
    if (place != null) {
      place.run();
    }
    if (charge.isProvisional()) {
      unfinished(index).end(charge.key(), charge.cost(), givesBack);
    }
    if (givesBack || charge.isProvisional()) {
      charge.policy().queues().wake(charge.key());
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
    if (refusal.cause() != Cause.LIMIT && refusal.cause() != Cause.QUEUE) {
      return false;
    }
    UnfinishedCalls.Stripe stripe = unfinished(index);
    long held = stripe.permits(charge.key());
    return (held > 0 && held + refusal.remaining() >= charge.cost())
        || stripe.givenBack(charge.key()) != givenBackBefore[index]
        || (permitsAhead(index) > 0 && charge.policy().settings().waiting().maxWaitNanos() == 0);
  }

  private void noteRefundsSoFar(int index) {
    if (givenBackBefore == null) {
      givenBackBefore = new long[decisions.length];
    }
    givenBackBefore[index] = unfinished(index).givenBack(charges.get(index).key());
  }

  private UnfinishedCalls.Stripe unfinished(int index) {
    Charge charge = charges.get(index);
    return charge.policy().unfinished().of(charge.key());
  }

  /** Gives a charge's refusal the reason {@link Reason#QUEUE}, unless it has that already. */
  void refuseForQueue(int index, long retryAfterNanos) {
    StoreDecision refusal = Objects.requireNonNull(decisions[index]);
    if (refusal.cause() != Cause.CONCURRENT) {
      replaceRefusal(index, refusal.refusedFor(Reason.QUEUE, retryAfterNanos));
    }
  }

  /** Puts a truer refusal in the place of a charge's own. */
  void replaceRefusal(int index, StoreDecision refusal) {
    decisions[index] = refusal;
    for (int i = 0; i < decisions.length; i++) {
      StoreDecision decision = decisions[i];
      if (decision != null && refuses(i) && holdNanos(decision) > holdNanos(decisive())) {
        decisive = i;
      }
    }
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
