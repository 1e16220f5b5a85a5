package dev.slidegate.replay.engine;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** The log's time, and the requests that wait for it to pass. */
final class LogClock {
  /** While requests wait, time moves in steps, since a turn is taken only when it stops. */
  private static final long WAITING_STEP_MILLIS = 10;

  private final ManualTimeSource time = new ManualTimeSource();

  /** Answers may come on the timer's thread, and are acted on by the one that moves the time. */
  private final Queue<Runnable> answered = new ConcurrentLinkedQueue<>();

  private int waiting;
  private long nowMillis;

  TimeSource source() {
    return time;
  }

  long nowMillis() {
    return nowMillis;
  }

  /** Acts on an answer now if it is there, and otherwise at the time at which it comes. */
  <T> void when(CompletableFuture<T> answer, Consumer<T> action) {
    if (answer.isDone()) {
      action.accept(answer.join());
      return;
    }
    waiting++;
    var unused =
        answer.whenComplete((value, failure) -> answered.add(() -> action.accept(answer.join())));
  }

  void advanceTo(long epochMillis) {
    while (nowMillis < epochMillis) {
      long rest = epochMillis - nowMillis;
      long step = waiting > 0 ? Math.min(rest, WAITING_STEP_MILLIS) : rest;
      nowMillis += step;
      time.advance(Duration.ofMillis(step));
      for (Runnable action = answered.poll(); action != null; action = answered.poll()) {
        waiting--;
        action.run();
      }
    }
  }

  void advanceUntilNobodyWaits() {
    while (waiting > 0) {
      advanceTo(nowMillis + WAITING_STEP_MILLIS);
    }
  }
}
