package dev.slidegate.internal.admission;

import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.WaitQueues;
import dev.slidegate.internal.waiting.Waiter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/*
 * A call whose answer comes later, after a round trip or a wait. A refused caller stands in the
 * queue of the policy that holds it back longest. When its turn comes it tries all its charges
 * again, and is admitted, refused or sent to another queue, where it keeps its rank by arrival.
 * Permits are taken only then, so a late timer cannot put too many calls into one window, and a
 * caller who leaves has nothing to give back.
 *
 * This runs on the timer's thread or a store's, and never blocks. Whoever takes the call out of its
 * queue delivers its answer. Completing the result from outside withdraws the call.
 */
final class PendingCall implements Waiter {
  private static final long LOOK_UP_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(900);

  final CompletableFuture<Admission> result = new CompletableFuture<>();

  private final long ticket;
  private final Caller caller;
  private final Blocked blocked;
  private final Executor resume;
  private final Executor lookups;
  private final Timer timer;
  private final BooleanSupplier closing;
  private final long arrivedNanos;

  private volatile long lookUpAtNanos = LOOK_UP_PAUSE_NANOS;

  /** Where it stands, or last stood. */
  private volatile @Nullable Position position;

  /** It keeps the refusal that sent it there only if it has a share, and so may be turned away. */
  private record Position(List<Charge> charges, int index, @Nullable Attempt refusal) {
    Charge charge() {
      return charges.get(index);
    }
  }

  PendingCall(
      long ticket,
      Caller caller,
      Blocked blocked,
      Executor resume,
      Executor lookups,
      Timer timer,
      BooleanSupplier closing) {
    this.ticket = ticket;
    this.caller = caller;
    this.blocked = blocked;
    this.resume = resume;
    this.lookups = lookups;
    this.timer = timer;
    this.closing = closing;
    this.arrivedNanos = timer.nowNanos();
  }

  /** Goes on from the call's first attempt. */
  void follow(Attempt first) {
    var unused = result.whenComplete((admission, failure) -> leave());
    var unusedToo =
        first.decided().thenAccept(attempt -> waitOrAnswer(attempt, 0)).exceptionally(this::fail);
  }

  /** A refusal tells the wait from when it was asked for, and that is what waitedNanos is. */
  private void waitOrAnswer(Attempt attempt, long waitedNanos) {
    if (!result.isDone()
        && WaitRules.isWorthWaitingFor(attempt, caller.isListener(), waitedNanos)) {
      enqueue(attempt, waitedNanos);
    } else {
      answer(attempt);
    }
  }

  private void enqueue(Attempt refusal, long waitedNanos) {
    Position before = position;
    Charge charge = refusal.charges.get(refusal.decisiveIndex());
    Position next =
        new Position(
            refusal.charges, refusal.decisiveIndex(), charge.share() == null ? null : refusal);
    position = next;
    // Only a refusal by the limit has a known turn. Whoever else is first in a queue tries at once.
    boolean timed = refusal.decisive().reason() == Reason.LIMIT && !charge.isProvisional();
    long turnNanos = timed ? rest(refusal, waitedNanos).nextNanos() : timer.nowNanos();
    long deadlineNanos =
        caller.isListener() ? Long.MAX_VALUE : arrivedNanos + WaitRules.maxWaitNanos(charge);
    WaitQueues queues = charge.policy().queues();
    // A closed key lets a call of any cost wait, and the sum of a queue must not overflow.
    long permits = Math.min(Math.max(1, charge.cost()), Rate.MAX_COUNT);
    long ahead =
        queues.join(charge.key(), this, permits, charge.demand(), turnNanos, deadlineNanos);
    if (ahead < 0) {
      position = before;
      refusal.refuseForQueue(next.index, refusal.decisive().retryAfterNanos());
      answer(refusal);
    } else if (closing.getAsBoolean()) {
      dismiss();
    } else if (result.isDone()) {
      leave();
    } else if (ahead == 0 && mayHaveRoom(charge)) {
      queues.wake(charge.key());
    } else if (ahead > refusal.permitsAhead(next.index)) {
      refuseIfTooFarBack(refusal, next, ahead);
    }
  }

  /** A refund, reset or change between the refusal and the joining found no queue to wake. */
  private static boolean mayHaveRoom(Charge charge) {
    Charge now = charge.refreshed();
    return !now.isEnforced() || now.knownRefusal(0) == null;
  }

  /** Others joined while the refusal was on its way, so it understates the wait. */
  private void refuseIfTooFarBack(Attempt refusal, Position own, long ahead) {
    long waitedNanos = waitedNanos();
    var unused =
        Attempt.probe(own.charge(), ahead)
            .decided()
            .thenAccept(
                turn -> {
                  if (!turn.allowed()
                      && !WaitRules.isWorthWaitingFor(turn, caller.isListener(), waitedNanos)
                      && leave()) {
                    refusal.replaceRefusal(own.index, turn.decisive());
                    answer(refusal);
                  }
                });
  }

  @Override
  public CompletableFuture<Turn> takeTurn(long lateNanos) {
    return CompletableFuture.completedFuture(lateNanos)
        .thenCompose(
            late ->
                latest(Objects.requireNonNull(position)).thenCompose(own -> tryAgain(own, late)))
        .exceptionally(
            failure -> {
              fail(failure);
              return Turn.left(0);
            });
  }

  /** A listener may wait for weeks, so once a second it has its limits looked up anew. */
  private CompletableFuture<Position> latest(Position own) {
    if (!caller.isListener()
        || waitedNanos() < lookUpAtNanos
        || own.charges.stream().allMatch(charge -> charge.choice().again() == null)) {
      return CompletableFuture.completedFuture(own);
    }
    lookUpAtNanos = waitedNanos() + LOOK_UP_PAUSE_NANOS;
    return CompletableFuture.supplyAsync(
        () -> {
          Position anew =
              new Position(
                  own.charges.stream().map(Charge::lookedUpAgain).toList(), own.index, own.refusal);
          position = anew;
          return anew;
        },
        lookups);
  }

  private CompletableFuture<Turn> tryAgain(Position own, long lateNanos) {
    List<Charge> charges = own.charges.stream().map(Charge::refreshed).toList();
    long waitedNanos = waitedNanos();
    Supplier<CompletableFuture<Turn>> takeAll =
        () ->
            Attempt.take(charges, ticket, own.index, lateNanos)
                .decided()
                .thenApply(attempt -> endTurn(attempt, own.index, waitedNanos));
    if (charges.size() == 1) {
      return takeAll.get();
    }
    // Until its turn has really come, another policy that is full for now must not end the wait.
    return Attempt.probe(charges.get(own.index), 0)
        .decided()
        .thenCompose(
            turn ->
                WaitRules.isWorthWaitingFor(turn, caller.isListener(), waitedNanos)
                    ? CompletableFuture.completedFuture(rest(turn, waitedNanos))
                    : takeAll.get());
  }

  private Turn endTurn(Attempt attempt, int index, long waitedNanos) {
    if (attempt.decisiveIndex() == index
        && WaitRules.isWorthWaitingFor(attempt, caller.isListener(), waitedNanos)) {
      return rest(attempt, waitedNanos);
    }
    StoreDecision own = attempt.decision(index);
    long sparePermits =
        attempt.allowed() && own != null ? attempt.charges.get(index).sparePermits(own) : 0;
    if (leave()) {
      waitOrAnswer(attempt, waitedNanos);
    } else {
      attempt.giveBackAll();
    }
    return Turn.left(sparePermits);
  }

  /**
   * A share that holds little here may hold much on other instances, and must not hold up the rest.
   */
  private Turn rest(Attempt refusal, long waitedNanos) {
    return Turn.again(
        arrivedNanos + waitedNanos + WaitRules.restNanos(refusal, caller.isListener(), waitedNanos),
        refusal.decisive().isForShare()
            && refusal.charges.get(refusal.decisiveIndex()).policy().isRemote());
  }

  private void answer(Attempt attempt) {
    Position waitedAt = position;
    long waitedNanos = waitedAt == null ? 0 : waitedNanos();
    try {
      resume.execute(() -> deliver(attempt, waitedAt, waitedNanos));
    } catch (RejectedExecutionException e) {
      attempt.giveBackAll();
      result.completeExceptionally(e);
    }
  }

  private void deliver(Attempt attempt, @Nullable Position waitedAt, long waitedNanos) {
    if (result.isDone()) {
      attempt.giveBackAll();
      return;
    }
    if (waitedAt != null) {
      waitedAt.charge().policy().counts().waits().record(waitedNanos);
    }
    Admission admission = new Admission(attempt, waitedNanos);
    if (!result.complete(admission)) {
      admission.withdraw();
    }
  }

  private @Nullable Void fail(Throwable failure) {
    leave();
    try {
      resume.execute(() -> result.completeExceptionally(Ending.unwrap(failure)));
    } catch (RejectedExecutionException e) {
      result.completeExceptionally(Ending.unwrap(failure));
    }
    return null;
  }

  /** Says whether the call was still in its queue. */
  private boolean leave() {
    Position own = position;
    return own != null
        && own.charge().policy().queues().leave(own.charge().key(), own.charge().share(), this);
  }

  private long waitedNanos() {
    return timer.nowNanos() - arrivedNanos;
  }

  @Override
  public void dismiss() {
    if (leave()) {
      fail(new ShutdownException(Objects.requireNonNull(position).charge().policy().name()));
    }
  }

  @Override
  public void turnAway() {
    Position own = Objects.requireNonNull(position);
    Attempt refusal = Objects.requireNonNull(own.refusal);
    refusal.refuseForQueue(own.index, refusal.decisive().retryAfterNanos());
    answer(refusal);
  }

  @Override
  public long ticket() {
    return ticket;
  }

  @Override
  public Caller caller() {
    return caller;
  }

  @Override
  public Blocked blocked() {
    return blocked;
  }
}
