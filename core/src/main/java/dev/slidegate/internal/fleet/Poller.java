package dev.slidegate.internal.fleet;

import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Daemons;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/*
 * Keeps the copies of the tables up to date, on one thread. It asks four times a second, which works
 * through any proxy, needs nothing beyond what decisions need, and costs a decision nothing. While nobody
 * reads the copies it rests, since some services bill each command, and the next reader waits for one poll.
 */
final class Poller implements AutoCloseable {
  private static final long TICK_MILLIS = 250;
  private static final int TICKS_UNTIL_REST = 20;
  private static final long RESTING_NANOS = TimeUnit.MILLISECONDS.toNanos(10_250);

  private final Connection connection;
  private final Runnable poll;
  private final ScheduledThreadPoolExecutor thread;
  private final RecurringWarning failed = new RecurringWarning(Poller.class, System::nanoTime);
  private final AtomicReference<@Nullable CompletableFuture<Void>> nextRefresh =
      new AtomicReference<>();
  private volatile boolean used = true;
  private volatile boolean stale = true;
  private long idleTicks;
  private long polledNanos = System.nanoTime();

  /** A poll blocks, and throws if it fails. */
  Poller(Connection connection, Runnable poll) {
    this.connection = connection;
    this.poll = poll;
    this.thread =
        new ScheduledThreadPoolExecutor(
            1, Daemons.named(Names.of(connection.backend().kind()) + "-tables"));
  }

  /** Waits for the first poll. */
  void start() {
    stale = refresh().handle((done, failure) -> failure != null).join();
    var unused =
        thread.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  CompletableFuture<?> whenFresh() {
    if (!used) {
      used = true;
    }
    if (!stale || !connection.isAvailable()) {
      return SharedState.FRESH;
    }
    return refresh()
        .handle((done, failure) -> true)
        .completeOnTimeout(true, connection.timeout().toNanos(), TimeUnit.NANOSECONDS)
        .thenRun(() -> stale = false);
  }

  /**
   * Completes when the copies have all that the store has now. Callers who come together share a
   * read.
   */
  CompletableFuture<Void> refresh() {
    CompletableFuture<Void> own = new CompletableFuture<>();
    CompletableFuture<Void> planned = nextRefresh.compareAndExchange(null, own);
    if (planned != null) {
      return planned;
    }
    try {
      thread.execute(() -> runRefresh(own));
    } catch (RejectedExecutionException closed) {
      own.completeExceptionally(closed);
    }
    return own;
  }

  private void runRefresh(CompletableFuture<Void> result) {
    nextRefresh.set(null);
    try {
      polledNanos = System.nanoTime();
      poll.run();
      result.complete(null);
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
  }

  private void tick() {
    idleTicks = used ? 0 : idleTicks + 1;
    used = false;
    boolean resting = idleTicks >= TICKS_UNTIL_REST;
    if (!connection.isAvailable()) {
      stale = true;
      polledNanos = System.nanoTime() - RESTING_NANOS;
      return;
    }
    if (resting) {
      stale = true;
    }
    if (resting && System.nanoTime() - polledNanos < RESTING_NANOS) {
      return;
    }
    try {
      polledNanos = System.nanoTime();
      poll.run();
      stale = resting;
    } catch (RuntimeException e) {
      if (connection.isAvailable() && connection.backend().isRunning() && !thread.isShutdown()) {
        failed.log(
            "Could not read overrides, pauses, bans and fleet changes from the shared store, so those already known stay in force. Cause: "
                + SettingException.quote(NotAppliedException.root(e))
                + ".",
            null);
      }
    }
  }

  /** Refreshes that are already planned still end. */
  @Override
  public void close() {
    thread.shutdown();
  }
}
