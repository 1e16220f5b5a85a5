package dev.slidegate.internal.admission;

import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import dev.slidegate.internal.waiting.Waiter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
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
  /** Past this many asynchronous calls on their way to a shared store, the next is held up. */
  public static final int MAX_IN_TRANSIT = 10_000;

  private final Timer timer;
  private final Continuations continuations;
  private final Supplier<Caller> currentCaller;
  private final AtomicLong tickets = new AtomicLong();
  private final Map<Policy, Semaphore> inTransit = new ConcurrentHashMap<>();
  private volatile boolean closing;

  Admitter(Timer timer, Continuations continuations, Supplier<Caller> currentCaller) {
    this.timer = timer;
    this.continuations = continuations;
    this.currentCaller = currentCaller;
  }

  /**
   * Completes with an admission or a refusal, or fails with a {@link ShutdownException}. Cancelling
   * the result withdraws the call. A caller who blocks passes the result to {@link #join}.
   *
   * @param caller null for whoever the current thread is working for
   */
  public CompletableFuture<Admission> admit(
      List<Charge> charges, Await await, @Nullable Caller caller) {
    Attempt first = Attempt.take(charges, Waiter.NEWCOMER, Attempt.NO_TURN, 0);
    if (await == Await.NO_TURN || await == Await.BLOCKING) {
      first = first.await();
    } else if (await == Await.ASYNC && !first.isDecided()) {
      holdUpBehindOthers(first);
    }
    boolean listener = caller != null && caller.isListener();
    if (first.isDecided()
        && (await == Await.NO_TURN || !WaitRules.isWorthWaitingFor(first, listener, 0))) {
      return CompletableFuture.completedFuture(new Admission(first, 0));
    }
    PendingCall call =
        new PendingCall(
            tickets.getAndIncrement(),
            caller != null ? caller : currentCaller.get(),
            await == Await.BLOCKING
                ? Waiter.Blocked.of(Thread.currentThread())
                : Waiter.Blocked.NO_THREAD,
            await == Await.ASYNC || await == Await.EVENT_LOOP
                ? continuations.forCaller()
                : Runnable::run,
            listener ? continuations.forCaller() : Runnable::run,
            timer,
            () -> closing);
    call.follow(first);
    return call.result;
  }

  /**
   * Blocks for an answer.
   *
   * @throws CancellationException if the thread is interrupted while it waits for a turn
   * @throws ShutdownException if the application shuts down first
   */
  public static Admission join(CompletableFuture<Admission> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      answer.completeExceptionally(
          new CancellationException("Interrupted while waiting for a turn"));
      return answer.join();
    }
  }

  /** Runs one task on {@code slidegateExecutor}, with the context that this thread has now. */
  public Executor continuation() {
    return continuations.forCaller();
  }

  /** Nothing else would slow a loop that makes calls faster than the store answers them. */
  private void holdUpBehindOthers(Attempt sent) {
    Semaphore room =
        inTransit.computeIfAbsent(
            sent.charges.get(0).policy(), unused -> new Semaphore(MAX_IN_TRANSIT));
    var unused = sent.decided().whenComplete((attempt, failure) -> room.release());
    room.acquireUninterruptibly();
  }

  void dismissAll(Collection<Policy> policies) {
    closing = true;
    policies.forEach(policy -> policy.queues().dismissAll());
  }
}
