package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.time.RecurringWarning;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.waiting.WaitQueues;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** This instance's calls that hold a place under one policy's {@code concurrent}. */
public final class CallsInFlight {
  private final String policy;
  private final long maxHoldNanos;
  private final Timer timer;
  private final WaitQueues queues;
  private final RecurringWarning overdue;
  private final AtomicInteger count = new AtomicInteger();

  public CallsInFlight(String policy, long maxHoldNanos, Timer timer, WaitQueues queues) {
    this.policy = policy;
    this.maxHoldNanos = maxHoldNanos;
    this.timer = timer;
    this.queues = queues;
    this.overdue = new RecurringWarning(CallsInFlight.class, timer::nowNanos);
  }

  public int count() {
    return count.get();
  }

  /** Returns what frees the place that a decision took. {@code max-hold} frees it otherwise. */
  public Runnable hold(String key, StoreDecision decision) {
    AtomicBoolean held = new AtomicBoolean(true);
    count.incrementAndGet();
    Timer.Alarm alarm =
        timer.at(
            timer.nowNanos() + maxHoldNanos,
            () -> {
              if (held.getAndSet(false)) {
                release(key, decision);
                overdue.log(
                    "A call under policy "
                        + policy
                        + " has not ended within its max-hold of "
                        + Durations.format(maxHoldNanos)
                        + ", and loses its place. Close every Permit, or raise max-hold.",
                    null);
              }
            });
    return () -> {
      if (held.getAndSet(false)) {
        alarm.cancel();
        release(key, decision);
      }
    };
  }

  private void release(String key, StoreDecision decision) {
    decision.releasePlace();
    count.decrementAndGet();
    queues.wake(key);
  }
}
