package dev.slidegate.internal.time;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/*
 * A hierarchy of wheels with 64 slots each: 1 ms a slot in the lowest, 64 times more in each one
 * above. A task sits in the wheel of the highest base-64 digit in which its tick differs from the
 * current one, and drops to a lower wheel when time reaches its slot. A bit mask of occupied slots
 * per wheel lets time jump over any gap at once. Scheduling and cancelling are O(1).
 *
 * It owns no clock, thread or lock. Times are nanoseconds from an origin, and never negative.
 */
final class TimerWheel {
  static final long TICK_NANOS = 1_000_000;
  private static final int DIGIT_BITS = 6;
  private static final int SLOTS = 1 << DIGIT_BITS;
  private static final int WHEELS = 8; // 2^48 ms is more than a long holds in nanoseconds.

  private final @Nullable Task[] heads = new Task[WHEELS * SLOTS];
  private final long[] occupied = new long[WHEELS];
  private long currentTick;

  /** A node in its slot's list. */
  static final class Task {
    private static final int NO_SLOT = -1;

    final long dueNanos;
    final Runnable action;
    private int slot = NO_SLOT;
    private @Nullable Task previous;
    private @Nullable Task next;

    Task(long dueNanos, Runnable action) {
      this.dueNanos = dueNanos;
      this.action = action;
    }
  }

  void schedule(Task task) {
    long tick = Math.max(task.dueNanos / TICK_NANOS, currentTick);
    int wheel = (63 - Long.numberOfLeadingZeros((tick ^ currentTick) | 1)) / DIGIT_BITS;
    int digit = (int) (tick >>> (wheel * DIGIT_BITS)) & (SLOTS - 1);
    task.slot = wheel * SLOTS + digit;
    Task head = heads[task.slot];
    task.next = head;
    if (head != null) {
      head.previous = task;
    }
    heads[task.slot] = task;
    occupied[wheel] |= 1L << digit;
  }

  /** Does nothing to a task that is no longer in the wheel. */
  void cancel(Task task) {
    if (task.slot == Task.NO_SLOT) {
      return;
    }
    if (task.next != null) {
      task.next.previous = task.previous;
    }
    if (task.previous != null) {
      task.previous.next = task.next;
    } else {
      heads[task.slot] = task.next;
      if (task.next == null) {
        occupied[task.slot / SLOTS] &= ~(1L << (task.slot % SLOTS));
      }
    }
    task.slot = Task.NO_SLOT;
    task.previous = null;
    task.next = null;
  }

  /** Removes and returns the tasks that are due, those of earlier slots first. */
  List<Task> advanceTo(long nowNanos) {
    long nowTick = nowNanos / TICK_NANOS;
    List<Task> due = new ArrayList<>();
    List<Task> laterThisTick = new ArrayList<>();
    for (int slot = firstSlot(); slot >= 0 && startTick(slot) <= nowTick; slot = firstSlot()) {
      currentTick = startTick(slot);
      for (Task task = heads[slot]; task != null; task = heads[slot]) {
        cancel(task);
        if (slot >= SLOTS) {
          schedule(task);
        } else {
          (task.dueNanos <= nowNanos ? due : laterThisTick).add(task);
        }
      }
    }
    currentTick = Math.max(currentTick, nowTick);
    laterThisTick.forEach(this::schedule);
    return due;
  }

  /** The start of the first occupied slot, or {@link Long#MAX_VALUE} if there is no task. */
  long firstSlotNanos() {
    int slot = firstSlot();
    return slot < 0 ? Long.MAX_VALUE : startTick(slot) * TICK_NANOS;
  }

  private int firstSlot() {
    for (int wheel = 0; wheel < WHEELS; wheel++) {
      if (occupied[wheel] != 0) {
        return wheel * SLOTS + Long.numberOfTrailingZeros(occupied[wheel]);
      }
    }
    return -1;
  }

  private long startTick(int slot) {
    int shift = slot / SLOTS * DIGIT_BITS;
    long higherDigits = currentTick >>> (shift + DIGIT_BITS) << DIGIT_BITS;
    return (higherDigits | (slot % SLOTS)) << shift;
  }
}
