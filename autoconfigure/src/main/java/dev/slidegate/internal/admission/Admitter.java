package dev.slidegate.internal.admission;

import dev.slidegate.Decision;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import dev.slidegate.internal.waiting.Waiter;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one way in for every call. It admits or refuses a call's charges together, and lets the
 * caller wait as long as their policies allow.
 */
public final class Admitter {
  private final Timer timer;
  private final Continuations continuations;
  private final Supplier<Caller> currentCaller;
  private final AtomicLong tickets = new AtomicLong();
  private volatile boolean closing;

  Admitter(Timer timer, Continuations continuations, Supplier<Caller> currentCaller) {
    this.timer = timer;
    this.continuations = continuations;
    this.currentCaller = currentCaller;
  }

  /** Answers without waiting for a turn, though it blocks for a round trip. */
  public Admission tryAdmit(List<Charge> charges) {
    return new Admission(attempt(charges).await(), 0);
  }

  /** The same for one charge whose call ends at once, which needs no handle. */
  Decision tryAdmit(Charge charge) {
    long ahead = charge.permitsAhead(Waiter.NEWCOMER);
    StoreDecision decision = charge.decideNow(true, ahead, 0);
    return decision != null
        ? charge.conclude(decision)
        : new Admission(Attempt.takeRemotely(charge, ahead).await(), 0);
  }

  /**
   * Admits a call that needs no handle, if memory has room for it. Otherwise nothing is taken or
   * counted, and the call has yet to be decided.
   */
  public boolean passesAtOnce(List<Charge> charges) {
    Charge charge = charges.size() == 1 ? charges.get(0) : null;
    if (charge == null || charge.kind() != CallKind.INSTANT || charge.policy().isRemote()) {
      return false;
    }
    StoreDecision decision = charge.decideNow(true, charge.permitsAhead(Waiter.NEWCOMER), 0);
    return decision != null && decision.allowed() && charge.conclude(decision).allowed();
  }

  /** Same as {@link #admit(List, Caller)}, for whoever the current thread is working for. */
  public Admission admit(List<Charge> charges) {
    return admit(charges, null);
  }

  /**
   * Returns an admission or a refusal, and blocks for it as long as the policies allow.
   *
   * @throws CancellationException if the thread is interrupted while it waits
   * @throws ShutdownException if the application shuts down first
   */
  public Admission admit(List<Charge> charges, @Nullable Caller caller) {
    Attempt first = attempt(charges).await();
    if (!WaitRules.isWorthWaitingFor(first, 0)) {
      return new Admission(first, 0);
    }
    CompletableFuture<Admission> result =
        follow(first, caller, Waiter.Blocked.of(Thread.currentThread()), Runnable::run);
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      result.completeExceptionally(
          new CancellationException(
              "Interrupted while waiting for policy " + first.decisive().policy()));
      return result.join();
    }
  }

  /**
   * Completes with an admission or a refusal, and holds no thread meanwhile. Cancelling the result
   * withdraws the call. If the answer comes later, it comes on {@code slidegateExecutor}, with this
   * thread's context. It blocks only while too many calls are on their way to a remote store.
   */
  public CompletableFuture<Admission> admitAsync(List<Charge> charges) {
    Attempt first = attemptInTransit(charges);
    return isFinal(first)
        ? CompletableFuture.completedFuture(new Admission(first, 0))
        : follow(first, null, Waiter.Blocked.NO_THREAD, continuations.forCaller());
  }

  /**
   * The same for an adapter that moves to a thread of its own afterwards. It never blocks, and
   * completes on a thread that must not be blocked.
   */
  public CompletableFuture<Admission> admitNonBlocking(List<Charge> charges, Caller caller) {
    Attempt first = attempt(charges);
    return isFinal(first)
        ? CompletableFuture.completedFuture(new Admission(first, 0))
        : follow(first, caller, Waiter.Blocked.NO_THREAD, Runnable::run);
  }

  /**
   * Like {@link #admitAsync}, for an event loop: it does not block for a remote store's backlog.
   */
  public CompletableFuture<Admission> admitAsyncNonBlocking(
      List<Charge> charges, @Nullable Caller caller) {
    Attempt first = attempt(charges);
    return isFinal(first)
        ? CompletableFuture.completedFuture(new Admission(first, 0))
        : follow(first, caller, Waiter.Blocked.NO_THREAD, continuations.forCaller());
  }

  /** Runs one task on {@code slidegateExecutor}, with the context that this thread has now. */
  public Executor continuation() {
    return continuations.forCaller();
  }

  private static Attempt attempt(List<Charge> charges) {
    return Attempt.take(charges, Waiter.NEWCOMER, Attempt.NO_TURN, 0);
  }

  /** Nothing else would slow a loop that makes calls faster than the store answers them. */
  private static Attempt attemptInTransit(List<Charge> charges) {
    Attempt first = attempt(charges);
    if (!first.wasDecidedAtOnce()) {
      Semaphore inTransit = charges.get(0).policy().inTransit();
      var unused = first.decided().whenComplete((attempt, failure) -> inTransit.release());
      inTransit.acquireUninterruptibly();
    }
    return first;
  }

  private static boolean isFinal(Attempt first) {
    return first.wasDecidedAtOnce() && !WaitRules.isWorthWaitingFor(first, 0);
  }

  private CompletableFuture<Admission> follow(
      Attempt first, @Nullable Caller caller, Waiter.Blocked blocked, Executor resume) {
    PendingCall call =
        new PendingCall(
            tickets.getAndIncrement(),
            caller != null ? caller : currentCaller.get(),
            blocked,
            resume,
            timer,
            () -> closing);
    call.follow(first);
    return call.result;
  }

  void dismissAll(Collection<Policy> policies) {
    closing = true;
    policies.forEach(policy -> policy.queues().dismissAll());
  }
}
