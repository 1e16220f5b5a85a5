package dev.slidegate.internal.waiting;

import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.time.Timer;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/*
 * The callers waiting for one key, in the order of Lines, and one alarm for the next turn. It rings for the first caller, or for the earliest deadline.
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

  private static final Comparator<Position> BY_DEADLINE =
      Comparator.comparingLong(Position::deadlineNanos)
          .thenComparingLong(position -> position.waiter().ticket());

  private final WaitBounds bounds;
  private final Timer timer;
  private final Consumer<WaitQueue> onClose;

  /** A monitor, since it is held only briefly and event loops take it, which must not park. */
  private final Object lock = new Object();

  private final Lines lines = new Lines();
  private final NavigableSet<Position> byDeadline = new TreeSet<>(BY_DEADLINE);

  private Timer.@Nullable Alarm alarm;
  private long turnNanos;
  private long restUntilNanos;
  private long sparePermits;
  private boolean serving;
  private boolean wokenMeanwhile;
  private boolean closed;

  WaitQueue(WaitBounds bounds, Timer timer, Consumer<WaitQueue> onClose) {
    this.bounds = bounds;
    this.timer = timer;
    this.onClose = onClose;
  }

  /** Returns the permits ahead of the waiter, or else {@link #FULL} or {@link #CLOSED}. */
  long join(Position position, long ownTurnNanos) {
    Waiter waiter = position.waiter();
    Position displaced = null;
    long ahead;
    synchronized (lock) {
      if (closed) {
        return CLOSED;
      }
      if (!bounds.tryEnter(waiter, lines.size())) {
        Share share = position.share();
        displaced = share == null ? null : lines.toMakeRoomFor(share);
        if (displaced == null || !bounds.tryReplace(displaced.waiter(), waiter, lines.size())) {
          closeIfEmpty();
          return FULL;
        }
        lines.remove(displaced);
        byDeadline.remove(displaced);
      }
      ahead = permitsAhead(waiter.ticket(), position.demand());
      boolean first = lines.add(position);
      byDeadline.add(position);
      if (first && lines.isOneLine()) {
        ringAt(ownTurnNanos);
      } else if (first) {
        wake();
      } else if (position.deadlineNanos() < turnNanos && !serving) {
        ringAt(turnNanos);
      }
    }
    if (displaced != null) {
      displaced.waiter().turnAway();
    }
    return ahead;
  }

  /** Says whether the waiter was still here. */
  boolean remove(@Nullable Share share, Waiter waiter) {
    synchronized (lock) {
      Position position = lines.find(share, waiter);
      if (position == null) {
        return false;
      }
      boolean first = lines.remove(position);
      byDeadline.remove(position);
      bounds.leave(waiter);
      closeIfEmpty();
      if (first) {
        wake();
      }
      return true;
    }
  }

  /** At least this many permits are wanted by callers who go first. */
  long permitsAhead(long ticket, @Nullable Demand demand) {
    synchronized (lock) {
      return lines.permitsAhead(ticket, demand, timer.nowNanos());
    }
  }

  void noteGiven(Demand demand) {
    synchronized (lock) {
      lines.noteGiven(demand);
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
      return lines.waiters();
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
    for (List<Position> round = nextRound(); !round.isEmpty(); round = nextRound()) {
      long lateNanos = Math.max(0, timer.nowNanos() - turnNanos);
      CompletableFuture<Void> turns =
          CompletableFuture.allOf(
              round.stream()
                  .map(
                      each ->
                          each.waiter().takeTurn(lateNanos).thenAccept(turn -> note(each, turn)))
                  .toArray(CompletableFuture<?>[]::new));
      if (!turns.isDone()) {
        var unused = turns.thenRun(this::serve);
        return;
      }
    }
  }

  /** Empty if the queue is closed, or now rests until its alarm. */
  private List<Position> nextRound() {
    synchronized (lock) {
      long nowNanos = timer.nowNanos();
      Set<Position> round = new LinkedHashSet<>();
      if (wokenMeanwhile) {
        lines.endRests();
      }
      if (wokenMeanwhile || restUntilNanos == Long.MAX_VALUE) {
        round.addAll(lines.next(sparePermits, MAX_ROUND, nowNanos));
        for (Position position : byDeadline) {
          if (position.deadlineNanos() >= nowNanos) {
            break;
          }
          round.add(position);
        }
        wokenMeanwhile = false;
        restUntilNanos = Long.MAX_VALUE;
        sparePermits = 0;
      }
      if (round.isEmpty()) {
        serving = false;
        ringAt(Math.min(restUntilNanos, lines.firstRestEndNanos()));
      }
      return List.copyOf(round);
    }
  }

  private void note(Position position, Waiter.Turn turn) {
    synchronized (lock) {
      if (turn.letsOthersPass()) {
        lines.rest(position.share(), turn.nextNanos());
      } else {
        restUntilNanos = Math.min(restUntilNanos, turn.nextNanos());
      }
      sparePermits = turn.sparePermits();
    }
  }

  private void ringAt(long nanos) {
    if (serving) {
      wokenMeanwhile = true;
    } else if (!byDeadline.isEmpty()) {
      silence();
      long deadlineNanos = byDeadline.first().deadlineNanos();
      turnNanos = deadlineNanos < nanos ? deadlineNanos + 1 : nanos;
      alarm = timer.at(turnNanos, this::onAlarm);
    }
  }

  private void closeIfEmpty() {
    if (lines.size() == 0) {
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
