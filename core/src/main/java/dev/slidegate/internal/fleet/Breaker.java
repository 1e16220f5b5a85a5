package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Daemons;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * Holds the link while the store works, and none while it does not. Three failures in a row drop the
 * link, and any one has it probed on the node where it happened, since on a cluster other
 * calls go on succeeding. Calls that were under way together count as one failure.
 *
 * Recovery backs off, and makes a new link, so a client's back-off and its idea of the master do not matter. An
 * attempt can hang on a frozen server for the client's whole timeout; the next then starts beside
 * it, and the first to pass the probe wins.
 */
final class Breaker {
  private static final System.Logger LOG = System.getLogger(Breaker.class.getName());
  private static final int MAX_FAILURES = 3;
  private static final int MAX_THREADS = 64;
  private static final long TICK_MILLIS = 250;
  private static final long OVERTAKE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long MAX_BACK_OFF_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final int TIMED_TRIES = 3;
  private static final long START_SECONDS = 10;
  private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final long FAREWELL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Backend backend;
  private final String name;
  private final long timeoutNanos;
  private final ScheduledExecutorService ticker;
  private final ExecutorService connectors;
  private final AtomicInteger failures = new AtomicInteger();
  private final AtomicBoolean doubted = new AtomicBoolean();
  private final Queue<Batcher> dropped = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Batcher current;
  private volatile Operation suspect = trial("probe", Algorithm.SLIDING_WINDOW);
  private long failedNanos = System.nanoTime();
  private boolean reportedLost;
  private long reportedNanos;
  private boolean closed;

  private volatile Future<?> attempt = CompletableFuture.completedFuture(null);
  private volatile long attemptNanos;
  private volatile long backOffNanos;

  Breaker(Backend backend, long timeoutNanos) {
    this.backend = backend;
    this.name = Names.of(backend.kind());
    this.timeoutNanos = timeoutNanos;
    this.ticker = Executors.newSingleThreadScheduledExecutor(Daemons.named(name + "-probe"));
    this.connectors =
        new ThreadPoolExecutor(
            0,
            MAX_THREADS,
            5,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Daemons.named(name + "-connect"),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Waits for the first attempt to connect, so that the first decisions find a healthy store. */
  void start() {
    Throwable failure = firstAttempt();
    if (failure != null && backend.rejectsForGood(failure)) {
      close();
      throw NotAppliedException.root(failure) instanceof SettingException own
          ? own
          : new SettingException(
              backend.kind().title()
                  + " answers, but rejects what Slidegate sends: "
                  + SettingException.quote(
                      String.valueOf(NotAppliedException.root(failure).getMessage())),
              "Check its version, and the password and permissions of the application's user.");
    }
    if (failure != null) {
      reportLost(failure);
    }
    var unused =
        ticker.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** The same after the client was stopped and started, unless the store was lost before that. */
  void resume() {
    synchronized (this) {
      dropIfShutDown();
      if (current != null || reportedLost || closed) {
        return;
      }
    }
    Throwable failure = firstAttempt();
    if (failure != null) {
      reportLost(failure);
    }
  }

  private @Nullable Throwable firstAttempt() {
    try {
      startAttempt(false).get(START_SECONDS, TimeUnit.SECONDS);
      return null;
    } catch (ExecutionException e) {
      return e;
    } catch (TimeoutException e) {
      return new TimeoutException("No connection within " + START_SECONDS + " s");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return e;
    }
  }

  /** Null while the store is lost. */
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
      suspect = request.operations.get(0);
      doubt();
      if (failures.incrementAndGet() >= MAX_FAILURES) {
        drop(batcher, failure);
      }
    }
  }

  /** Has the link probed. */
  void doubt() {
    doubted.set(true);
  }

  private void tick() {
    dropIfShutDown();
    closeDropped();
    if (!backend.isRunning()) {
      return;
    }
    Batcher batcher = current;
    if (batcher == null) {
      if (System.nanoTime() - attemptNanos >= (attempt.isDone() ? backOffNanos : OVERTAKE_NANOS)) {
        backOffNanos = Math.min(MAX_BACK_OFF_NANOS, 2 * backOffNanos + TICK_MILLIS * 500_000);
        var unused = startAttempt(true);
      }
      return;
    }
    try {
      batcher.checkProgress();
      if (doubted.getAndSet(false) || !batcher.link().isConnected()) {
        probe(batcher);
      }
      batcher.link().adapt();
    } catch (TimeoutException | RuntimeException e) {
      drop(batcher, e);
    }
  }

  private Future<?> startAttempt(boolean reports) {
    attemptNanos = System.nanoTime();
    Future<?> started = connectors.submit(() -> connect(reports));
    attempt = started;
    return started;
  }

  private void connect(boolean reports) {
    Batcher batcher = null;
    try {
      batcher = new Batcher(name, backend.connect(), timeoutNanos);
      probe(batcher);
      batcher.link().adapt();
      batcher = adopt(batcher) ? null : batcher;
    } catch (RuntimeException e) {
      if (reports) {
        reportLost(e);
      }
      throw e;
    } finally {
      if (batcher != null) {
        batcher.close();
      }
    }
  }

  /**
   * Throws unless the suspect's server decides, and at least once within the timeout. A ping would
   * pass on a server that is read-only or forbids a command.
   */
  private void probe(Batcher batcher) {
    String digest = suspect.digest();
    List<Operation> takes =
        Stream.of(Algorithm.values()).map(algorithm -> trial(digest, algorithm)).toList();
    long startNanos = System.nanoTime();
    batcher.run(link -> link.apply(List.of(takes), () -> true)).join();
    boolean quick = System.nanoTime() - startNanos < timeoutNanos;
    for (int tries = 0; !quick && tries < TIMED_TRIES; tries++) {
      Request timed = new Request(takes);
      batcher.submit(List.of(timed));
      quick = timed.replies.handle((replies, failure) -> failure == null).join();
    }
    if (!quick) {
      throw new CompletionException(
          new TimeoutException(
              "A round trip takes longer than slidegate.%s.timeout, which is %s ms"
                  .formatted(name, timeoutNanos / 1_000_000)));
    }
  }

  /** A take on a key of no policy, which is gone a moment later. */
  private static Operation trial(String digest, Algorithm algorithm) {
    Limit ample = AlgorithmSettings.of(algorithm).limit("", "100000/1ms");
    return new Operation(
        "", digest, "", ample, new Action.Take(1, 1, 0, false, null), StoreClock.OWN_MICROS);
  }

  private synchronized boolean adopt(Batcher batcher) {
    if (closed || current != null) {
      return false;
    }
    if (reportedLost) {
      reportedLost = false;
      LOG.log(Level.INFO, backend.kind().title() + " is back, and limits are shared again.");
    }
    failures.set(0);
    doubted.set(false);
    backOffNanos = 0;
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
    if (current == null && due && !closed && backend.isRunning()) {
      LOG.log(
          Level.WARNING,
          backend.kind().title()
              + (reportedLost ? " is still lost" : " is lost")
              + ", so each policy decides by its on-store-failure until it is back. Cause: "
              + SettingException.quote(NotAppliedException.root(failure)));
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
