package dev.slidegate.internal.registry;

import dev.slidegate.Reason;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.time.Daemons;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.window.Store;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/*
 * Decides calls that may wait. A refused caller stands in the line of the policy that holds it back
 * longest. When its turn comes it tries all its charges again, and is admitted, refused or sent to
 * another line, where it keeps its rank by arrival. Permits are taken only then, so a late timer
 * cannot put too many calls into one window, and a caller who leaves has nothing to give back.
 *
 * The timer's thread serves lines in memory. Callers' code has one pool, and remote stores another.
 */
public final class Usher {

  private static final int STORE_THREADS = 32;

  /** Another instance's reset or refund wakes no line here, so a line looks again this often. */
  private static final long MAX_REMOTE_REST_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final TimeSource time;
  private final Timer timer;
  private final ContinuationPool pool = new ContinuationPool();
  private final ThreadPoolExecutor storeCallers = newStoreCallers();
  private final AtomicLong tickets = new AtomicLong();
  private volatile boolean closing;

  Usher(TimeSource time) {
    this.time = time;
    this.timer = new Timer(time);
  }

  /** Every task here blocks for a round trip, so there is no waiting to see whether it does. */
  private static ThreadPoolExecutor newStoreCallers() {
    ThreadPoolExecutor threads =
        new ThreadPoolExecutor(
            STORE_THREADS,
            STORE_THREADS,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Daemons.named("store"),
            (task, closed) -> task.run());
    threads.allowCoreThreadTimeOut(true);
    return threads;
  }

  /** Returns an allowed or a refused outcome, and blocks for it as long as the policies allow. */
  public Outcome acquire(List<Charge> charges) {
    Outcome outcome = Outcome.attempt(charges, Waiter.NEWCOMER, null, 0);
    if (!outcome.isWorthWaitingFor(0)) {
      return outcome.settle(0);
    }
    CompletableFuture<Outcome> result = new CompletableFuture<>();
    Waiter waiter = newWaiter(charges, result, Waiter.Kind.of(Thread.currentThread()));
    enqueue(waiter, outcome);
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      result.completeExceptionally(
          new CancellationException("Interrupted while waiting for policy " + outcome.policy()));
      return result.join();
    }
  }

  /**
   * Completes the result with an allowed outcome, or fails it with the refusal. Completing it in
   * any other way, such as cancelling it, withdraws the call.
   */
  public void acquireAsync(List<Charge> charges, CompletableFuture<? super Outcome> result) {
    Charge remote = firstRemote(charges);
    if (remote != null) {
      Waiter waiter = newWaiter(charges, result, Waiter.Kind.CONTINUATION);
      remote.policy().lines().arrive(remote.key(), () -> arriveOnPool(waiter), storeCallers);
      return;
    }
    Outcome outcome = Outcome.attempt(charges, Waiter.NEWCOMER, null, 0);
    if (outcome.isWorthWaitingFor(0)) {
      enqueue(newWaiter(charges, result, Waiter.Kind.CONTINUATION), outcome);
    } else {
      deliver(outcome.settle(0), result, true);
    }
  }

  private void arriveOnPool(Waiter waiter) {
    if (waiter.result.isDone()) {
      return;
    }
    try {
      Outcome outcome = Outcome.attempt(waiter.charges, Waiter.NEWCOMER, null, 0);
      if (outcome.isWorthWaitingFor(0)) {
        enqueue(waiter, outcome);
      } else {
        finish(waiter, outcome);
      }
    } catch (RuntimeException | Error e) {
      fail(waiter, e);
    }
  }

  private Waiter newWaiter(
      List<Charge> charges, CompletableFuture<? super Outcome> result, Waiter.Kind kind) {
    Waiter waiter = new Waiter(charges, tickets.getAndIncrement(), time.nanos(), result, kind);
    var unused = result.whenComplete((outcome, failure) -> withdraw(waiter));
    return waiter;
  }

  private void enqueue(Waiter waiter, Outcome refusal) {
    Charge charge = refusal.decisiveCharge();
    // Whoever was refused for others' sake heads a line only if they have left, and tries at once.
    long turnNanos = time.nanos() + (refusal.reason() == Reason.QUEUE ? 0 : restNanos(refusal));
    if (!charge.policy().lines().join(waiter, charge, turnNanos)) {
      refusal.refuseForFullQueue();
      finish(waiter, refusal);
    } else if (closing) {
      dismiss(waiter);
    } else if (waiter.result.isDone()) {
      withdraw(waiter);
    } else if (hasRoomAlready(charge, waiter)) {
      charge.policy().lines().wake(charge.key());
    }
  }

  private static long restNanos(Outcome refusal) {
    long waitNanos = refusal.decisive().retryAfterNanos();
    return refusal.decisiveCharge().policy().store().isRemote()
        ? Math.min(waitNanos, MAX_REMOTE_REST_NANOS)
        : waitNanos;
  }

  /** A refund, reset or change between the refusal and the joining found no line to wake. */
  private static boolean hasRoomAlready(Charge charge, Waiter waiter) {
    Policy policy = charge.policy();
    return policy.lines().permitsAhead(charge.key(), waiter.ticket) == 0
        && policy.knownRefusal(charge.key(), charge.limit(), charge.cost(), waiter.ticket) == null;
  }

  Timer.Alarm serveAt(long nanos, Line line) {
    return timer.at(
        nanos,
        () -> {
          if (line.tryStartServing()) {
            serve(line, false);
          }
        });
  }

  private void serve(Line line, boolean mayBlock) {
    for (Waiter waiter = line.first(); waiter != null; waiter = line.first()) {
      if (!mayBlock && firstRemote(waiter.charges) != null) {
        storeCallers.execute(() -> serve(line, true));
        return;
      }
      try {
        if (restsAfterServing(line, waiter)) {
          return;
        }
      } catch (RuntimeException | Error e) {
        line.remove(waiter);
        fail(waiter, e);
      }
    }
  }

  private boolean restsAfterServing(Line line, Waiter waiter) {
    long nowNanos = time.nanos();
    long lateNanos = Math.min(Store.MAX_CATCH_UP_NANOS, Math.max(0, nowNanos - line.turnNanos()));
    long waitedNanos = nowNanos - waiter.arrivedNanos;
    Charge own = Objects.requireNonNull(waiter.waitingFor);
    if (waiter.charges.size() > 1) {
      // Until its turn has come, a policy that is full for the moment must not end the wait.
      Outcome turn = Outcome.probe(own, waiter.ticket);
      if (turn.isWorthWaitingFor(waitedNanos)) {
        return line.tryRestUntil(nowNanos + restNanos(turn));
      }
    }
    Outcome outcome = Outcome.attempt(waiter.charges, waiter.ticket, own, lateNanos);
    boolean waitsOn = outcome.isWorthWaitingFor(waitedNanos);
    if (waitsOn && outcome.decisiveCharge().equals(own)) {
      return line.tryRestUntil(nowNanos + restNanos(outcome));
    }
    if (!line.remove(waiter)) {
      outcome.giveBackAll();
    } else if (waitsOn) {
      enqueue(waiter, outcome);
    } else {
      finish(waiter, outcome);
    }
    return false;
  }

  private void finish(Waiter waiter, Outcome outcome) {
    Charge waitedFor = waiter.waitingFor;
    long waitedNanos = waitedFor == null ? 0 : time.nanos() - waiter.arrivedNanos;
    resume(
        waiter,
        () -> {
          if (waiter.result.isDone()) {
            outcome.giveBackAll();
            return;
          }
          if (waitedFor != null) {
            waitedFor.policy().counts().waits().record(waitedNanos);
          }
          deliver(
              outcome.settle(waitedNanos), waiter.result, waiter.kind == Waiter.Kind.CONTINUATION);
        });
  }

  private static void deliver(
      Outcome outcome, CompletableFuture<? super Outcome> result, boolean refusalFails) {
    if (refusalFails && !outcome.allowed()) {
      result.completeExceptionally(outcome.toException());
    } else if (!result.complete(outcome)) {
      outcome.giveBackAll();
    }
  }

  private void fail(Waiter waiter, Throwable failure) {
    resume(waiter, () -> waiter.result.completeExceptionally(failure));
  }

  private void resume(Waiter waiter, Runnable completion) {
    if (waiter.kind == Waiter.Kind.CONTINUATION) {
      pool.execute(completion);
    } else {
      completion.run();
    }
  }

  private static void withdraw(Waiter waiter) {
    Charge charge = waiter.waitingFor;
    Line line = charge == null ? null : charge.policy().lines().find(charge.key());
    if (line != null) {
      line.remove(waiter);
    }
  }

  private void dismiss(Waiter waiter) {
    withdraw(waiter);
    fail(waiter, new ShutdownException(Objects.requireNonNull(waiter.waitingFor).policy().name()));
  }

  private static @Nullable Charge firstRemote(List<Charge> charges) {
    for (Charge charge : charges) {
      if (charge.policy().store().isRemote()) {
        return charge;
      }
    }
    return null;
  }

  long nowNanos() {
    return time.nanos();
  }

  void dismissAll(Collection<Policy> policies) {
    closing = true;
    policies.forEach(policy -> policy.lines().waiters().forEach(this::dismiss));
  }

  void stopThreads() {
    timer.close();
    storeCallers.shutdown();
    pool.close();
  }
}
