package dev.slidegate.internal.waiting;

import dev.slidegate.internal.store.Share;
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

  /** At least this many permits are wanted by callers who go first. */
  public long permitsAhead(String key, long ticket, @Nullable Demand demand) {
    WaitQueue queue = find(key);
    return queue == null ? 0 : queue.permitsAhead(ticket, demand);
  }

  /** Says that a share's call has passed, whether or not it waited. */
  public void noteGiven(String key, Demand demand) {
    WaitQueue queue = find(key);
    if (queue != null) {
      queue.noteGiven(demand);
    }
  }

  /**
   * Gives a waiter a place. In a full queue that may be the place of another share's.
   *
   * @param permits what it waits for, at least 1
   * @param turnNanos when it tries again if it is first, at the latest at its deadline
   * @return the permits ahead of it, or a negative number if there is no place
   */
  public long join(
      String key,
      Waiter waiter,
      long permits,
      @Nullable Demand demand,
      long turnNanos,
      long deadlineNanos) {
    long ahead;
    do {
      WaitQueue queue =
          byKey.computeIfAbsent(
              key, unused -> new WaitQueue(bounds, timer, closed -> byKey.remove(key, closed)));
      ahead = queue.join(new Position(waiter, permits, deadlineNanos, demand), turnNanos);
    } while (ahead == WaitQueue.CLOSED);
    return ahead;
  }

  /** Says whether the waiter was still there. */
  public boolean leave(String key, @Nullable Share share, Waiter waiter) {
    WaitQueue queue = find(key);
    return queue != null && queue.remove(share, waiter);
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
