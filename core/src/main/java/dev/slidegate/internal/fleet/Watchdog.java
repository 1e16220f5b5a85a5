package dev.slidegate.internal.fleet;

import dev.slidegate.internal.time.Daemons;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/*
 * The clock that timeouts are measured on, and the thread that ticks it while calls are under way.
 *
 * A reply that this JVM has not got round to reading is not late. Real time cannot tell the two
 * apart, so this clock counts only time in which a reply would have been seen. One tick adds at most
 * a twentieth of the timeout, however long the JVM stood still before it. And while the client's
 * threads are behind with their work the clock runs at a twentieth of its speed; it does not stop,
 * so that a client thread that is blocked for good cannot hold callers for good.
 */
final class Watchdog {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final int STEPS = 20;

  /** What is timed. */
  interface Watched {
    /** Returns how long the oldest call has been under way. */
    long tick(long nowNanos);

    boolean isIdle();
  }

  private final Watched watched;
  private final Link link;
  private final long maxStepNanos;
  private final Thread thread;
  private final AtomicLong nanos = new AtomicLong();
  private volatile boolean asleep;
  private volatile boolean closed;

  Watchdog(String store, Watched watched, Link link, long timeoutNanos) {
    this.thread = Daemons.named(store + "-timeout").newThread(this::run);
    this.watched = watched;
    this.link = link;
    this.maxStepNanos = Math.max(2 * TICK_NANOS, timeoutNanos / STEPS);
  }

  void start() {
    thread.start();
  }

  long nanos() {
    return nanos.get();
  }

  /** Call it after the watched has stopped being idle. */
  void wake() {
    if (asleep) {
      LockSupport.unpark(thread);
    }
  }

  private void run() {
    Future<?> caughtUp = CompletableFuture.completedFuture(null);
    while (!closed) {
      long beforeNanos = System.nanoTime();
      LockSupport.parkNanos(TICK_NANOS);
      long stepNanos = Math.min(System.nanoTime() - beforeNanos, maxStepNanos);
      boolean attentive = caughtUp.isDone();
      long oldestNanos = watched.tick(nanos.addAndGet(attentive ? stepNanos : stepNanos / STEPS));
      if (attentive && oldestNanos > 0) {
        caughtUp = link.caughtUp();
      }
      asleep = true;
      if (watched.isIdle() && !closed) {
        LockSupport.park();
      }
      asleep = false;
    }
  }

  void close() {
    closed = true;
    LockSupport.unpark(thread);
  }
}
