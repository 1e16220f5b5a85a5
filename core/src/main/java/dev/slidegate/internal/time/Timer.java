package dev.slidegate.internal.time;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Turns a {@link TimerWheel} by a {@link TimeSource}. Its one thread starts with the first task,
 * wakes at most once a millisecond and sleeps while nothing is due. No action runs early. Actions
 * must be brief and must not block.
 */
public final class Timer implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Timer.class.getName());

  /** An application's own clock may run at any speed and gives no notice, so it is polled. */
  private static final long FOREIGN_CLOCK_POLL_NANOS = 10_000_000;

  private final TimeSource time;
  private final WallClock wallClock;
  private final long originNanos;
  private final TimerWheel wheel = new TimerWheel();

  /** A monitor, since it is held only briefly and event loops take it, which must not park. */
  private final Object wheelLock = new Object();

  /**
   * Held while actions run, so that advancing a manual clock returns only after all that is due.
   */
  private final ReentrantLock runLock = new ReentrantLock();

  private @Nullable Thread thread;
  private long wakeNanos = Long.MAX_VALUE;
  private volatile boolean closed;

  /** A scheduled action. */
  public interface Alarm {
    /** Keeps the action from running, unless it is already about to. */
    void cancel();
  }

  public Timer(TimeSource time) {
    this.time = time;
    this.wallClock = new WallClock(time);
    this.originNanos = time.nanos();
    if (time instanceof ManualTimeSource manual) {
      manual.onAdvance(this::runDue);
    }
  }

  public long nowNanos() {
    return time.nanos();
  }

  public WallClock wallClock() {
    return wallClock;
  }

  public Alarm at(long dueNanos, Runnable action) {
    TimerWheel.Task task = new TimerWheel.Task(Math.max(0, dueNanos - originNanos), action);
    synchronized (wheelLock) {
      wheel.schedule(task);
      if (thread == null) {
        thread = Daemons.named("timer").newThread(this::turn);
        thread.start();
      } else if (task.dueNanos < wakeNanos) {
        LockSupport.unpark(thread);
      }
    }
    return () -> cancel(task);
  }

  private void cancel(TimerWheel.Task task) {
    synchronized (wheelLock) {
      wheel.cancel(task);
    }
  }

  private void turn() {
    while (!closed) {
      runDue();
      long sleepNanos = planSleep();
      if (!closed) {
        LockSupport.parkNanos(this, sleepNanos);
      }
    }
  }

  private void runDue() {
    runLock.lock();
    try {
      for (TimerWheel.Task task : takeDue()) {
        try {
          task.action.run();
        } catch (RuntimeException | Error e) {
          LOG.log(Level.ERROR, "A timer action failed", e);
        }
      }
    } finally {
      runLock.unlock();
    }
  }

  private List<TimerWheel.Task> takeDue() {
    synchronized (wheelLock) {
      return wheel.advanceTo(time.nanos() - originNanos);
    }
  }

  private long planSleep() {
    synchronized (wheelLock) {
      long slotNanos = wheel.firstSlotNanos();
      if (slotNanos == Long.MAX_VALUE) {
        wakeNanos = Long.MAX_VALUE;
        return Long.MAX_VALUE;
      }
      // All of a slot's tasks are due at its end.
      wakeNanos = slotNanos + TimerWheel.TICK_NANOS;
      long sleepNanos = wakeNanos - (time.nanos() - originNanos);
      return Clocks.isSystem(time) ? sleepNanos : Math.min(sleepNanos, FOREIGN_CLOCK_POLL_NANOS);
    }
  }

  @Override
  public void close() {
    closed = true;
    synchronized (wheelLock) {
      LockSupport.unpark(thread);
    }
  }
}
