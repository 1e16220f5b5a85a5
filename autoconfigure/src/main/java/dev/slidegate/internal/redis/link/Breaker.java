package dev.slidegate.internal.redis.link;

import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Daemons;
import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/*
 * Holds the link while Redis works, and none while it does not. Three failures in a row drop the
 * link, and any one has it probed on the node where it happened, since on a cluster other
 * calls go on succeeding. Calls that were under way together count as one failure.
 *
 * Recovery makes a new link, so a client's back-off and its idea of the master do not matter. An
 * attempt can hang on a frozen server for the client's whole timeout; the next then starts beside
 * it, and the first to pass the probe wins.
 */
final class Breaker {
  private static final System.Logger LOG = System.getLogger(Breaker.class.getName());
  private static final int MAX_FAILURES = 3;
  private static final int MAX_THREADS = 64;
  private static final long TICK_MILLIS = 250;
  private static final long OVERTAKE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long START_SECONDS = 10;
  private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final long FAREWELL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Supplier<Batcher> links;
  private final BooleanSupplier running;
  private final Probe probe;
  private final ScheduledExecutorService ticker =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("redis-probe"));
  private final ExecutorService connectors =
      new ThreadPoolExecutor(
          0,
          MAX_THREADS,
          5,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Daemons.named("redis-connect"),
          new ThreadPoolExecutor.DiscardPolicy());
  private final AtomicInteger failures = new AtomicInteger();
  private final AtomicBoolean doubted = new AtomicBoolean();
  private final Queue<Batcher> dropped = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Batcher current;
  private volatile String suspectTag = "probe";
  private long failedNanos = System.nanoTime();
  private boolean reportedLost;
  private long reportedNanos;
  private boolean closed;

  private volatile Future<?> attempt = CompletableFuture.completedFuture(null);
  private volatile long attemptNanos;

  /** While the client is not running, as during shutdown, its silence is not Redis's fault. */
  Breaker(Supplier<Batcher> links, BooleanSupplier running, Probe probe) {
    this.running = running;
    this.links = links;
    this.probe = probe;
  }

  /** Waits for the first attempt to connect, so that the first decisions find a healthy Redis. */
  void start() {
    resume();
    var unused =
        ticker.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** The same after the client was stopped and started, unless Redis was lost before that. */
  void resume() {
    synchronized (this) {
      dropIfShutDown();
      if (current != null || reportedLost || closed) {
        return;
      }
    }
    try {
      startAttempt().get(START_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      reportLost(e);
    } catch (TimeoutException e) {
      reportLost(new TimeoutException("No connection within " + START_SECONDS + " s"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Null while Redis is lost. */
  @Nullable Batcher batcher() {
    return current;
  }

  void succeeded() {
    if (failures.get() != 0) {
      failures.set(0);
    }
  }

  synchronized void failed(Batcher batcher, Command command, Throwable failure) {
    if (batcher == current && command.createdNanos - failedNanos >= 0) {
      failedNanos = System.nanoTime();
      suspectTag = command.hashTag();
      doubted.set(true);
      if (failures.incrementAndGet() >= MAX_FAILURES) {
        drop(batcher, failure);
      }
    }
  }

  private void tick() {
    dropIfShutDown();
    closeDropped();
    if (!running.getAsBoolean()) {
      return;
    }
    Batcher batcher = current;
    if (batcher == null) {
      if (attempt.isDone() || System.nanoTime() - attemptNanos > OVERTAKE_NANOS) {
        var unused = startAttempt();
      }
      return;
    }
    try {
      batcher.checkProgress();
      if (doubted.getAndSet(false) || !batcher.link().isConnected()) {
        probe.check(batcher, suspectTag);
      }
      if (batcher.link().wasInterrupted()) {
        batcher.layout(probe.layout(batcher));
      }
    } catch (TimeoutException | RuntimeException e) {
      drop(batcher, e);
    }
  }

  private Future<?> startAttempt() {
    attemptNanos = System.nanoTime();
    Future<?> started = connectors.submit(this::connect);
    attempt = started;
    return started;
  }

  private void connect() {
    Batcher batcher = null;
    try {
      batcher = links.get();
      probe.check(batcher, suspectTag);
      batcher.layout(probe.layout(batcher));
      if (adopt(batcher)) {
        return;
      }
    } catch (RuntimeException e) {
      reportLost(e);
    }
    if (batcher != null) {
      batcher.close();
    }
  }

  private synchronized boolean adopt(Batcher batcher) {
    if (closed || current != null) {
      return false;
    }
    if (reportedLost) {
      reportedLost = false;
      LOG.log(Level.INFO, "Redis is back, and limits are shared again.");
    }
    failures.set(0);
    doubted.set(false);
    current = batcher;
    return true;
  }

  /** Closing takes the client's locks, which its callbacks hold when they come here: not now. */
  private synchronized void drop(Batcher batcher, Throwable failure) {
    if (batcher == current) {
      current = null;
      dropped.add(batcher);
      reportLost(failure);
    }
  }

  private synchronized void dropIfShutDown() {
    Batcher batcher = current;
    if (batcher != null && batcher.link().isShutDown()) {
      current = null;
      dropped.add(batcher);
    }
  }

  private void closeDropped() {
    for (Batcher batcher = dropped.poll(); batcher != null; batcher = dropped.poll()) {
      try {
        batcher.close();
      } catch (RuntimeException e) { // Thrown on, it would end the ticks, and recovery with them.
        LOG.log(Level.DEBUG, "A dropped link did not close cleanly", e);
      }
    }
  }

  private synchronized void reportLost(Throwable failure) {
    boolean due = !reportedLost || System.nanoTime() - reportedNanos > REMINDER_NANOS;
    if (current == null && due && !closed && running.getAsBoolean()) {
      LOG.log(
          Level.WARNING,
          (reportedLost ? "Redis is still lost" : "Redis is lost")
              + ", so each policy decides by its on-store-failure until it is back. Cause: "
              + SettingException.quote(NestedExceptionUtils.getMostSpecificCause(failure)));
      reportedLost = true;
      reportedNanos = System.nanoTime();
    }
  }

  /** Gives refunds that are under way a moment to arrive. */
  void close() {
    Batcher last = current;
    long startNanos = System.nanoTime();
    while (last != null && !last.isIdle() && System.nanoTime() - startNanos < FAREWELL_NANOS) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    synchronized (this) {
      closed = true;
      Batcher batcher = current;
      if (batcher != null) {
        dropped.add(batcher);
      }
      current = null;
    }
    ticker.shutdownNow();
    connectors.shutdownNow();
    closeDropped();
  }
}
