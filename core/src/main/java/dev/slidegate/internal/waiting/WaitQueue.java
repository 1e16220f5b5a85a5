package dev.slidegate.internal.waiting;

import dev.slidegate.internal.time.Timer;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/*
 * The callers waiting for one key, in order of arrival, and one alarm for the next turn. It rings for the first caller, or for the earliest deadline.
 *
 * Turns are given in rounds, one round at a time and outside the lock, since a store may answer
 * later. A round has the first caller, those behind it for whom permits are known to be spare, and
 * all whose deadline has passed. So a distant store neither slows the queue to one caller a round
 * trip nor keeps anyone waiting past the deadline for more than two. A wake during a round brings
 * another. A queue that empties is closed for good.
 */
final class WaitQueue {
  static final long FULL = -1;
  static final long CLOSED = -2;

  /** Bounds the requests that one key sends side by side. */
  private static final int MAX_ROUND = 128;

  private final WaitBounds bounds;
  private final Timer timer;
  private final Consumer<WaitQueue> onClose;

  /** A monitor, since it is held only briefly and event loops take it, which must not park. */
  private final Object lock = new Object();

  private final NavigableMap<Long, Position> positions = new TreeMap<>();
  private final NavigableSet<Position> byDeadline =
      new TreeSet<>(
          Comparator.comparingLong(Position::deadlineNanos)
              .thenComparingLong(position -> position.waiter.ticket()));
  private long permits;
  private Timer.@Nullable Alarm alarm;
  private long turnNanos;
  private long restUntilNanos;
  private long sparePermits;
  private boolean serving;
  private boolean wokenMeanwhile;
  private boolean closed;

  private record Position(Waiter waiter, long permits, long deadlineNanos) {}

  WaitQueue(WaitBounds bounds, Timer timer, Consumer<WaitQueue> onClose) {
    this.bounds = bounds;
    this.timer = timer;
    this.onClose = onClose;
  }

  /** Returns the permits ahead of the waiter, or else {@link #FULL} or {@link #CLOSED}. */
  long join(Waiter waiter, long wanted, long ownTurnNanos, long deadlineNanos) {
    synchronized (lock) {
      if (closed) {
        return CLOSED;
      }
      if (!bounds.tryEnter(waiter, positions.size())) {
        closeIfEmpty();
        return FULL;
      }
      long ahead = permitsAhead(waiter.ticket());
      Position position = new Position(waiter, wanted, deadlineNanos);
      positions.put(waiter.ticket(), position);
      byDeadline.add(position);
      permits += wanted;
      if (ahead == 0) {
        ringAt(ownTurnNanos);
      } else if (deadlineNanos < turnNanos && !serving) {
        ringAt(turnNanos);
      }
      return ahead;
    }
  }

  /** Says whether the waiter was still here. */
  boolean remove(Waiter waiter) {
    synchronized (lock) {
      Position position = positions.remove(waiter.ticket());
      if (position == null) {
        return false;
      }
      byDeadline.remove(position);
      permits -= position.permits;
      bounds.leave(waiter);
      closeIfEmpty();
      if (permitsAhead(waiter.ticket()) == 0) {
        wake();
      }
      return true;
    }
  }

  /** At least this many permits are wanted by callers with an earlier ticket. */
  long permitsAhead(long ticket) {
    synchronized (lock) {
      if (positions.isEmpty() || positions.firstKey() >= ticket) {
        return 0;
      }
      return positions.lastKey() < ticket ? permits : positions.firstEntry().getValue().permits;
    }
  }

  /** Has the queue served now, because there may be room sooner than was thought. */
  void wake() {
    synchronized (lock) {
      ringAt(Math.min(turnNanos, timer.nowNanos()));
    }
  }

  List<Waiter> waiters() {
    synchronized (lock) {
      return positions.values().stream().map(Position::waiter).toList();
    }
  }

  private void onAlarm() {
    synchronized (lock) {
      wokenMeanwhile = true;
      if (serving) {
        return;
      }
      serving = true;
    }
    serve();
  }

  /** Loops while turns end at once. Otherwise the last turn of a round to end goes on. */
  private void serve() {
    for (List<Waiter> round = nextRound(); !round.isEmpty(); round = nextRound()) {
      long lateNanos = Math.max(0, timer.nowNanos() - turnNanos);
      CompletableFuture<Void> turns =
          CompletableFuture.allOf(
              round.stream()
                  .map(waiter -> waiter.takeTurn(lateNanos).thenAccept(this::note))
                  .toArray(CompletableFuture<?>[]::new));
      if (!turns.isDone()) {
        var unused = turns.thenRun(this::serve);
        return;
      }
    }
  }

  /** Empty if the queue is closed, or now rests until its alarm. */
  private List<Waiter> nextRound() {
    synchronized (lock) {
      if (!wokenMeanwhile && restUntilNanos != Long.MAX_VALUE) {
        serving = false;
        ringAt(restUntilNanos);
        return List.of();
      }
      long nowNanos = timer.nowNanos();
      Set<Waiter> round = new LinkedHashSet<>();
      for (Position position : positions.values()) {
        sparePermits -= position.permits;
        boolean fits = round.isEmpty() || (sparePermits >= 0 && round.size() < MAX_ROUND);
        if (!fits) {
          break;
        }
        round.add(position.waiter);
      }
      for (Position position : byDeadline) {
        if (position.deadlineNanos >= nowNanos) {
          break;
        }
        round.add(position.waiter);
      }
      wokenMeanwhile = false;
      restUntilNanos = Long.MAX_VALUE;
      sparePermits = 0;
      return List.copyOf(round);
    }
  }

  private void note(Waiter.Turn turn) {
    synchronized (lock) {
      restUntilNanos = Math.min(restUntilNanos, turn.nextNanos());
      sparePermits = turn.sparePermits();
    }
  }

  private void ringAt(long nanos) {
    if (serving) {
      wokenMeanwhile = true;
    } else if (!byDeadline.isEmpty()) {
      silence();
      long deadlineNanos = byDeadline.first().deadlineNanos;
      turnNanos = deadlineNanos < nanos ? deadlineNanos + 1 : nanos;
      alarm = timer.at(turnNanos, this::onAlarm);
    }
  }

  private void closeIfEmpty() {
    if (positions.isEmpty()) {
      closed = true;
      silence();
      onClose.accept(this);
    }
  }

  private void silence() {
    if (alarm != null) {
      alarm.cancel();
    }
  }
}
