package dev.slidegate.internal.fleet;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Background work that is repeated four times a second for as long as there is any. */
final class RecurringTask {
  private static final long PAUSE_MILLIS = 250;

  private final ScheduledExecutorService thread;
  private final BooleanSupplier step;
  private final AtomicBoolean scheduled = new AtomicBoolean();

  /** A step must not block, and says whether work is left. */
  RecurringTask(ScheduledExecutorService thread, BooleanSupplier step) {
    this.thread = thread;
    this.step = step;
  }

  /** Call it after adding work. */
  void start() {
    if (!scheduled.get() && !scheduled.getAndSet(true)) {
      var unused = thread.schedule(this::run, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void run() {
    scheduled.set(false);
    boolean more = true;
    try {
      more = step.getAsBoolean();
    } finally {
      if (more) {
        start();
      }
    }
  }
}
