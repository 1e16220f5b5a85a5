package dev.slidegate.internal.registry;

import dev.slidegate.internal.time.Timer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/*
 * The callers waiting for one key, in order of arrival, and one alarm for the turn of the first.
 * That is all the timing there is: the first is refused as soon as its turn lies beyond its
 * max-wait, so the alarm always rings before anyone's time is up.
 *
 * One thread at a time serves a line, without holding its lock, since a store may be slow. A wake
 * that comes meanwhile makes that thread look again. A line that empties is closed for good.
 */
final class Line {
  private final Lines lines;
  private final String key;
  private final ReentrantLock lock = new ReentrantLock();
  private final NavigableMap<Waiter, Long> costs =
      new TreeMap<>(Comparator.comparingLong(waiter -> waiter.ticket));
  private long permits;
  private Timer.@Nullable Alarm alarm;
  private long turnNanos;
  private boolean serving;
  private boolean wokenMeanwhile;
  private boolean closed;

  enum Joining {
    JOINED,
    FULL,
    CLOSED
  }

  Line(Lines lines, String key) {
    this.lines = lines;
    this.key = key;
  }

  Joining join(Waiter waiter, Charge charge, long ownTurnNanos) {
    lock.lock();
    try {
      if (closed) {
        return Joining.CLOSED;
      }
      if (!lines.tryEnter(waiter, costs.size())) {
        closeIfEmpty();
        return Joining.FULL;
      }
      waiter.waitingFor = charge;
      costs.put(waiter, charge.cost());
      permits += charge.cost();
      if (costs.firstKey() == waiter) {
        ringAt(ownTurnNanos);
      }
      return Joining.JOINED;
    } finally {
      lock.unlock();
    }
  }

  /** Says whether the waiter was still here. */
  boolean remove(Waiter waiter) {
    lock.lock();
    try {
      boolean wasFirst = !costs.isEmpty() && costs.firstKey() == waiter;
      Long cost = costs.remove(waiter);
      if (cost == null) {
        return false;
      }
      permits -= cost;
      lines.leave(waiter);
      closeIfEmpty();
      if (wasFirst) {
        wake();
      }
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** At least this many permits are wanted by callers with an earlier ticket. */
  long permitsAhead(long ticket) {
    lock.lock();
    try {
      Map.Entry<Waiter, Long> first = costs.firstEntry();
      if (first == null || first.getKey().ticket >= ticket) {
        return 0;
      }
      return ticket == Waiter.NEWCOMER ? permits : first.getValue();
    } finally {
      lock.unlock();
    }
  }

  /** Has the line served now, because there may be room sooner than was thought. */
  void wake() {
    lock.lock();
    try {
      ringAt(Math.min(turnNanos, lines.nowNanos()));
    } finally {
      lock.unlock();
    }
  }

  boolean tryStartServing() {
    lock.lock();
    try {
      wokenMeanwhile = serving;
      serving = true;
      return !wokenMeanwhile;
    } finally {
      lock.unlock();
    }
  }

  /** The waiter to serve next, or null once the line is closed. */
  @Nullable Waiter first() {
    lock.lock();
    try {
      wokenMeanwhile = false;
      return costs.isEmpty() ? null : costs.firstKey();
    } finally {
      lock.unlock();
    }
  }

  long turnNanos() {
    lock.lock();
    try {
      return turnNanos;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Stops serving until the first waiter's turn, unless the line was woken since {@link #first}.
   */
  boolean tryRestUntil(long nextTurnNanos) {
    lock.lock();
    try {
      if (wokenMeanwhile) {
        return false;
      }
      serving = false;
      ringAt(nextTurnNanos);
      return true;
    } finally {
      lock.unlock();
    }
  }

  List<Waiter> waiters() {
    lock.lock();
    try {
      return List.copyOf(costs.keySet());
    } finally {
      lock.unlock();
    }
  }

  private void ringAt(long nanos) {
    if (serving) {
      wokenMeanwhile = true;
    } else if (!closed) {
      silence();
      turnNanos = nanos;
      alarm = lines.serveAt(nanos, this);
    }
  }

  private void closeIfEmpty() {
    if (costs.isEmpty()) {
      closed = true;
      silence();
      lines.forget(key, this);
    }
  }

  private void silence() {
    if (alarm != null) {
      alarm.cancel();
    }
  }
}
