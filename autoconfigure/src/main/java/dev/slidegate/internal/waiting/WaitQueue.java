package dev.slidegate.internal.waiting;

import dev.slidegate.internal.time.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/*
 * The callers waiting for one key, in order of arrival, and one alarm for the next turn. The first
 * caller has the earliest deadline and never rests beyond it, so no other needs an alarm.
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

  private final NavigableMap<Long, Place> places = new TreeMap<>();
  private long permits;
  private Timer.@Nullable Alarm alarm;
  private long turnNanos;
  private long restUntilNanos;
  private long sparePermits;
  private boolean serving;
  private boolean wokenMeanwhile;
  private boolean closed;

  private record Place(Waiter waiter, long permits, long deadlineNanos) {}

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
      if (!bounds.tryEnter(waiter, places.size())) {
        closeIfEmpty();
        return FULL;
      }
      long ahead = permitsAhead(waiter.ticket());
      places.put(waiter.ticket(), new Place(waiter, wanted, deadlineNanos));
      permits += wanted;
      if (ahead == 0) {
        ringAt(ownTurnNanos);
      }
      return ahead;
    }
  }

  /** Says whether the waiter was still here. */
  boolean remove(Waiter waiter) {
    synchronized (lock) {
      Place place = places.remove(waiter.ticket());
      if (place == null) {
        return false;
      }
      permits -= place.permits;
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
      if (places.isEmpty() || places.firstKey() >= ticket) {
        return 0;
      }
      return places.lastKey() < ticket ? permits : places.firstEntry().getValue().permits;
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
      return places.values().stream().map(Place::waiter).toList();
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
      List<Waiter> round = new ArrayList<>();
      for (Place place : places.values()) {
        sparePermits -= place.permits;
        boolean fits = round.isEmpty() || (sparePermits >= 0 && round.size() < MAX_ROUND);
        if (!fits && place.deadlineNanos >= nowNanos) {
          break;
        }
        round.add(place.waiter);
      }
      wokenMeanwhile = false;
      restUntilNanos = Long.MAX_VALUE;
      sparePermits = 0;
      return round;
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
    } else if (!closed) {
      silence();
      turnNanos = nanos;
      alarm = timer.at(nanos, this::onAlarm);
    }
  }

  private void closeIfEmpty() {
    if (places.isEmpty()) {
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
