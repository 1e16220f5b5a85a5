package dev.slidegate.internal.redis;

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
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/*
 * Holds the link while Redis works, and none while it does not. Three failures in a row drop the
 * link, and any one has it probed on the node where it happened, since on a cluster or a full
 * server other calls go on succeeding. Calls that were under way together count as one failure, so
 * one pause of this JVM drops nothing.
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

  private final Supplier<Link> links;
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
  private final Queue<Link> dropped = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Batcher current;
  private volatile String suspectDigest = KeyNames.digest("");
  private long failedNanos = System.nanoTime();
  private boolean reportedLost;
  private boolean closed;

  private Future<?> attempt = CompletableFuture.completedFuture(null);
  private long attemptNanos;

  /** While the client is not running, as during shutdown, its silence is not Redis's fault. */
  Breaker(Supplier<Link> links, BooleanSupplier running, Probe probe) {
    this.running = running;
    this.links = links;
    this.probe = probe;
  }

  /** Waits for the first attempt to connect, so that the first decisions find a healthy Redis. */
  void start() {
    startAttempt();
    try {
      attempt.get(START_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      reportLost(e);
    } catch (TimeoutException e) {
      reportLost(new TimeoutException("No connection within " + START_SECONDS + " s"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    var unused =
        ticker.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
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

  synchronized void failed(Batcher batcher, Request request, Throwable failure) {
    if (batcher == current && request.createdNanos - failedNanos >= 0) {
      failedNanos = System.nanoTime();
      suspectDigest = request.target.digest();
      doubted.set(true);
      if (failures.incrementAndGet() >= MAX_FAILURES) {
        drop(batcher, failure);
      }
    }
  }

  private void tick() {
    closeDropped();
    if (!running.getAsBoolean()) {
      return;
    }
    Batcher batcher = current;
    if (batcher == null) {
      if (attempt.isDone() || System.nanoTime() - attemptNanos > OVERTAKE_NANOS) {
        startAttempt();
      }
      return;
    }
    try {
      probe.checkProgress(batcher);
      if (doubted.getAndSet(false) || !batcher.link().isConnected()) {
        probe.check(batcher, suspectDigest);
      }
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      drop(batcher, e);
    }
  }

  private void startAttempt() {
    attemptNanos = System.nanoTime();
    attempt = connectors.submit(this::connect);
  }

  private void connect() {
    Link link = null;
    try {
      link = links.get();
      Batcher batcher = new Batcher(link);
      probe.check(batcher, suspectDigest);
      if (adopt(batcher)) {
        return;
      }
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      reportLost(e);
    }
    if (link != null) {
      link.close();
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
    current = batcher;
    return true;
  }

  /** Closing takes the client's locks, which its callbacks hold when they come here: not now. */
  private synchronized void drop(Batcher batcher, Throwable failure) {
    if (batcher == current) {
      current = null;
      dropped.add(batcher.link());
      reportLost(failure);
    }
  }

  private void closeDropped() {
    for (Link link = dropped.poll(); link != null; link = dropped.poll()) {
      try {
        link.close();
      } catch (RuntimeException e) { // Thrown on, it would end the ticks, and recovery with them.
        LOG.log(Level.DEBUG, "A dropped link did not close cleanly", e);
      }
    }
  }

  private synchronized void reportLost(Throwable failure) {
    if (current == null && !reportedLost && !closed) {
      reportedLost = true;
      LOG.log(
          Level.WARNING,
          "Redis is lost, so each policy decides by its on-store-failure until it is back. Cause: "
              + SettingException.quote(NestedExceptionUtils.getMostSpecificCause(failure)));
    }
  }

  void close() {
    synchronized (this) {
      closed = true;
      Batcher batcher = current;
      if (batcher != null) {
        dropped.add(batcher.link());
      }
      current = null;
    }
    ticker.shutdownNow();
    connectors.shutdownNow();
    closeDropped();
  }
}
