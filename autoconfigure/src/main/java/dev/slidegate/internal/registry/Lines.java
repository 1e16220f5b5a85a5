package dev.slidegate.internal.registry;

import dev.slidegate.internal.registry.PolicySpec.Patience;
import dev.slidegate.internal.time.Timer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One policy's lines by key, and the bounds on who may stand in them. */
final class Lines {
  /** Past this many calls on their way to a remote store, the next caller is held up. */
  static final int MAX_ARRIVALS = 10_000;

  private final Patience patience;
  private final Usher usher;
  private final Map<String, Line> byKey = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Void>> latestArrivals = new ConcurrentHashMap<>();
  private final AtomicInteger waiting = new AtomicInteger();
  private final Semaphore arrivals = new Semaphore(MAX_ARRIVALS);
  private final Semaphore blockableThreads;

  Lines(Patience patience, Usher usher) {
    this.patience = patience;
    this.usher = usher;
    this.blockableThreads = new Semaphore(patience.maxBlockedThreads());
  }

  int waiting() {
    return waiting.get();
  }

  long permitsAhead(String key, long ticket) {
    Line line = find(key);
    return line == null ? 0 : line.permitsAhead(ticket);
  }

  /** Says whether there was a place. */
  boolean join(Waiter waiter, Charge charge, long turnNanos) {
    Line.Joining joining;
    do {
      Line line = byKey.computeIfAbsent(charge.key(), key -> new Line(this, key));
      joining = line.join(waiter, charge, turnNanos);
    } while (joining == Line.Joining.CLOSED);
    return joining == Line.Joining.JOINED;
  }

  @Nullable Line find(String key) {
    return waiting.get() == 0 ? null : byKey.get(key);
  }

  void wake(String key) {
    Line line = find(key);
    if (line != null) {
      line.wake();
    }
  }

  void wakeAll() {
    byKey.values().forEach(Line::wake);
  }

  List<Waiter> waiters() {
    return byKey.values().stream().flatMap(line -> line.waiters().stream()).toList();
  }

  /** Runs a caller's first attempt on a pool, after those of earlier callers if order matters. */
  void arrive(String key, Runnable attempt, Executor pool) {
    arrivals.acquireUninterruptibly();
    Runnable started =
        () -> {
          arrivals.release();
          attempt.run();
        };
    if (patience.maxWaitNanos() == 0) {
      pool.execute(started);
    } else {
      runInOrder(key, started, pool);
    }
  }

  private void runInOrder(String key, Runnable attempt, Executor pool) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    CompletableFuture<Void> previous = latestArrivals.put(key, done);
    Runnable inTurn =
        () -> {
          try {
            attempt.run();
          } finally {
            latestArrivals.remove(key, done);
            done.complete(null);
          }
        };
    if (previous == null) {
      pool.execute(inTurn);
    } else {
      var unused = previous.thenRunAsync(inTurn, pool);
    }
  }

  boolean tryEnter(Waiter waiter, int lineLength) {
    if (lineLength >= patience.maxQueue()
        || (waiter.kind == Waiter.Kind.PLATFORM_THREAD && !blockableThreads.tryAcquire())) {
      return false;
    }
    waiting.incrementAndGet();
    return true;
  }

  void leave(Waiter waiter) {
    waiting.decrementAndGet();
    if (waiter.kind == Waiter.Kind.PLATFORM_THREAD) {
      blockableThreads.release();
    }
  }

  void forget(String key, Line line) {
    byKey.remove(key, line);
  }

  long nowNanos() {
    return usher.nowNanos();
  }

  Timer.Alarm serveAt(long nanos, Line line) {
    return usher.serveAt(nanos, line);
  }
}
