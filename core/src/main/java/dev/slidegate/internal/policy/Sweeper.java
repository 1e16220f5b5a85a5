package dev.slidegate.internal.policy;

import dev.slidegate.internal.time.Daemons;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Sweeps each policy's keys in the background, on a thread of its own so that no waiter is late.
 */
final class Sweeper {
  private static final System.Logger LOG = System.getLogger(Sweeper.class.getName());
  private static final long MIN_PAUSE_MILLIS = 500;
  private static final long MAX_PAUSE_MILLIS = 60_000;

  /** Half a second for every 100,000 keys, so sweeping takes the same small share at any size. */
  private static final long KEYS_PER_PAUSE_MILLI = 200;

  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Daemons.named("expiry"), new ThreadPoolExecutor.DiscardPolicy());

  void keep(Policy policy) {
    long pauseMillis = Math.max(MIN_PAUSE_MILLIS, policy.local().keys() / KEYS_PER_PAUSE_MILLI);
    var unused =
        thread.schedule(
            () -> tidy(policy), Math.min(MAX_PAUSE_MILLIS, pauseMillis), TimeUnit.MILLISECONDS);
  }

  void everySecond(Runnable task) {
    var unused =
        thread.scheduleAtFixedRate(
            () -> {
              try {
                task.run();
              } catch (RuntimeException e) {
                LOG.log(System.Logger.Level.ERROR, "Could not record the policies' figures", e);
              }
            },
            1,
            1,
            TimeUnit.SECONDS);
  }

  private void tidy(Policy policy) {
    try {
      policy.sweep();
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.ERROR, "Could not sweep policy " + policy.name(), e);
    } finally {
      keep(policy);
    }
  }

  void close() {
    thread.shutdownNow();
  }
}
