package dev.slidegate.internal.servlet;

import dev.slidegate.internal.time.Timer;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Looks every ten seconds for an end that the container did not announce. */
final class Poll {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Timer timer;
  private final BooleanSupplier isOver;
  private final Runnable then;
  private volatile Timer.Alarm next;
  private volatile boolean stopped;

  Poll(Timer timer, BooleanSupplier isOver, Runnable then) {
    this.timer = timer;
    this.isOver = isOver;
    this.then = then;
    this.next = timer.at(timer.nowNanos() + INTERVAL_NANOS, this::look);
  }

  private void look() {
    if (stopped) {
      return;
    }
    if (isOver.getAsBoolean()) {
      then.run();
    } else {
      next = timer.at(timer.nowNanos() + INTERVAL_NANOS, this::look);
    }
  }

  void stop() {
    stopped = true;
    next.cancel();
  }
}
