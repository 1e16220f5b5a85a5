package dev.slidegate.internal.waiting;

import dev.slidegate.internal.time.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One policy's queues, by key. */
public final class WaitQueues {
  private final WaitBounds bounds;
  private final Timer timer;
  private final Map<String, WaitQueue> byKey = new ConcurrentHashMap<>();

  public WaitQueues(WaitBounds bounds, Timer timer) {
    this.bounds = bounds;
    this.timer = timer;
  }

  public int waiting() {
    return bounds.waiting();
  }

  /** At least this many permits are wanted by callers with an earlier ticket. */
  public long permitsAhead(String key, long ticket) {
    WaitQueue queue = find(key);
    return queue == null ? 0 : queue.permitsAhead(ticket);
  }

  /**
   * Gives a waiter a place.
   *
   * @param permits what it waits for, at least 1
   * @param turnNanos when it tries again if it is first, at the latest at its deadline
   * @return the permits ahead of it, or a negative number if there is no place
   */
  public long join(String key, Waiter waiter, long permits, long turnNanos, long deadlineNanos) {
    long ahead;
    do {
      WaitQueue queue =
          byKey.computeIfAbsent(
              key, unused -> new WaitQueue(bounds, timer, closed -> byKey.remove(key, closed)));
      ahead = queue.join(waiter, permits, turnNanos, deadlineNanos);
    } while (ahead == WaitQueue.CLOSED);
    return ahead;
  }

  /** Says whether the waiter was still there. */
  public boolean leave(String key, Waiter waiter) {
    WaitQueue queue = find(key);
    return queue != null && queue.remove(waiter);
  }

  /** Has a key's queue served now, because there may be room sooner than was thought. */
  public void wake(String key) {
    WaitQueue queue = find(key);
    if (queue != null) {
      queue.wake();
    }
  }

  public void wakeAll() {
    byKey.values().forEach(WaitQueue::wake);
  }

  public void dismissAll() {
    byKey.values().forEach(queue -> queue.waiters().forEach(Waiter::dismiss));
  }

  private @Nullable WaitQueue find(String key) {
    return bounds.waiting() == 0 ? null : byKey.get(key);
  }
}
