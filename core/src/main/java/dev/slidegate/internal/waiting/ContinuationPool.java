package dev.slidegate.internal.waiting;

import dev.slidegate.internal.time.Daemons;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/*
 * Runs what follows a wait. One thread is enough while tasks are brief, and it takes them in order.
 * A watcher looks at a backlog every few milliseconds, and adds threads only if so few tasks were
 * finished meanwhile that the workers must be blocked. Extra threads end when they have been idle.
 */
final class ContinuationPool implements Executor {
  private static final int MAX_THREADS = 512;
  private static final long WATCH_MILLIS = 3;
  private static final long IDLE_SECONDS = 5;

  /** A worker that finishes fewer tasks than this between two looks counts as blocked. */
  private static final int TASKS_PER_LOOK = 3;

  @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // The watcher grows it.
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          1,
          MAX_THREADS,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Daemons.named("continuation"),
          (task, closed) -> task.run());

  private final ScheduledThreadPoolExecutor watcher =
      new ScheduledThreadPoolExecutor(
          1, Daemons.named("pool-watcher"), new ThreadPoolExecutor.DiscardPolicy());
  private final AtomicBoolean watching = new AtomicBoolean();

  @Override
  public void execute(Runnable task) {
    workers.execute(task);
    watchBacklog();
  }

  private void watchBacklog() {
    if (!watching.get() && !workers.getQueue().isEmpty() && !watching.getAndSet(true)) {
      long finished = workers.getCompletedTaskCount();
      var unused = watcher.schedule(() -> look(finished), WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void look(long finishedBefore) {
    int threads = workers.getPoolSize();
    int backlog = workers.getQueue().size();
    boolean slow =
        workers.getCompletedTaskCount() - finishedBefore < (long) TASKS_PER_LOOK * threads;
    if (backlog > 0 && slow && workers.getActiveCount() >= threads) {
      // Raising the core size starts the threads; lowering it again lets them time out.
      workers.setCorePoolSize(Math.min(MAX_THREADS, threads + Math.min(backlog, threads / 2 + 1)));
      workers.setCorePoolSize(1);
    }
    watching.set(false);
    watchBacklog();
  }

  /** Tasks already handed over still run, and later ones run on their caller's thread. */
  void close() {
    watcher.shutdownNow();
    workers.shutdown();
  }
}
