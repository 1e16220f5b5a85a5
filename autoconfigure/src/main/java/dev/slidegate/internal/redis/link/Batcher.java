package dev.slidegate.internal.redis.link;

import dev.slidegate.internal.redis.link.Connection.HeldUpException;
import dev.slidegate.internal.redis.link.Connection.NotConnectedException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/*
 * Sends commands that arrive together as one script call, and times the calls.
 *
 * A command that finds its lane idle leaves at once. The others leave together when the replies are
 * in or, if Redis is too far away for that, at the watchdog's next tick. So a near server gets large
 * batches, and a far one costs a command a millisecond and not a second round trip. Only one thread
 * sends for a lane at a time, which keeps its commands in order: a refund needs nobody to wait for it.
 *
 * A link that cannot pipeline keeps that order only with one call in flight, so there commands do
 * wait for the call before them. A timeout starts when its call is sent, since waiting here is no
 * fault of Redis's. Commands that are held up behind an overdue call fail after one timeout too.
 */
final class Batcher implements Watchdog.Watched {
  /** Bounds the time for which one call keeps the server busy. */
  private static final int MAX_BATCH = 128;

  /** Bounds the time for which a call stands behind this instance's others at the server. */
  private static final int MAX_IN_FLIGHT = 16 * MAX_BATCH;

  private static final long MIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Link link;
  private final long timeoutNanos;
  private final long patienceNanos;
  private final Watchdog watchdog;
  private volatile Layout layout;

  /** The lanes that have work. They, and all in them, are guarded by this batcher. */
  private final Map<Object, Lane> lanes = new HashMap<>();

  private boolean closed;

  private static final class Lane {
    final Object name;
    final Queue<Command> waiting = new ArrayDeque<>();
    final Queue<Call> calls = new ArrayDeque<>();
    int inFlight;
    boolean sending;

    Lane(Object name) {
      this.name = name;
    }
  }

  Batcher(Link link, long timeoutNanos) {
    this.link = link;
    this.timeoutNanos = timeoutNanos;
    this.patienceNanos = Math.max(timeoutNanos, MIN_PATIENCE_NANOS);
    this.layout = link.isCluster() ? Layout.SLOTS : Layout.SINGLE;
    this.watchdog = new Watchdog(this, link, timeoutNanos);
    watchdog.start();
  }

  Link link() {
    return link;
  }

  Layout layout() {
    return layout;
  }

  void layout(Layout found) {
    layout = found;
  }

  Command submit(Command command) {
    Lane lane = null;
    List<Call> calls = List.of();
    synchronized (this) {
      if (!closed) {
        lane = lanes.computeIfAbsent(laneOf(command), Lane::new);
        command.queuedNanos = watchdog.nanos();
        lane.waiting.add(command);
        calls = nextIfIdle(lane);
      }
    }
    if (lane == null) {
      command.reply.completeExceptionally(new NotConnectedException());
    } else if (!calls.isEmpty()) {
      watchdog.wake();
      send(lane, calls);
    }
    return command;
  }

  private Object laneOf(Command command) {
    if (!command.isBatched() || command.patient) {
      return command;
    }
    return link.pipelines() || layout == Layout.SINGLE ? this : command.route;
  }

  private List<Call> nextIfIdle(Lane lane) {
    if (lane.sending || !lane.calls.isEmpty()) {
      return List.of();
    }
    if (lane.waiting.isEmpty()) {
      lanes.remove(lane.name, lane);
    }
    return next(lane);
  }

  /** If it returns any calls, the caller must send them. */
  private List<Call> next(Lane lane) {
    List<Call> calls = new ArrayList<>();
    Map<String, Call> open = new HashMap<>();
    boolean byRoute = layout != Layout.SINGLE;
    int most = link.pipelines() ? MAX_IN_FLIGHT : MAX_BATCH;
    for (; lane.inFlight < most && !lane.waiting.isEmpty(); lane.inFlight++) {
      Command command = lane.waiting.remove();
      String route = byRoute ? command.route : "";
      Call call = open.get(route);
      if (call == null || call.commands.size() == MAX_BATCH) {
        call = new Call();
        open.put(route, call);
        calls.add(call);
      }
      call.commands.add(command);
    }
    lane.calls.addAll(calls);
    lane.sending = !calls.isEmpty();
    return calls;
  }

  private void send(Lane lane, List<Call> first) {
    List<Call> calls = first;
    while (!calls.isEmpty()) {
      for (Call call : calls) {
        run(lane, call, false);
      }
      synchronized (this) {
        lane.sending = false;
        calls = nextIfIdle(lane);
      }
    }
  }

  private void run(Lane lane, Call call, boolean withText) {
    CompletableFuture<byte[]> replies;
    try {
      replies = link.run(call.first().script, withText, call.keys(), call.arguments());
    } catch (RuntimeException e) {
      replies = CompletableFuture.failedFuture(e);
    }
    call.sent = true;
    var unused =
        replies.whenComplete(
            (bytes, failure) -> {
              if (failure == null || withText || !sendsScript(lane, call, failure)) {
                finish(lane, call, bytes, failure);
              }
            });
  }

  /** A server that has lost its scripts has answered in time, so the timeout starts again. */
  private boolean sendsScript(Lane lane, Call call, Throwable failure) {
    synchronized (this) {
      if (call.overdue || !Script.failedWith("NOSCRIPT", failure)) {
        return false;
      }
      call.sent = false;
      call.sentNanos = Call.NOT_TIMED;
    }
    run(lane, call, true);
    return true;
  }

  private void finish(Lane lane, Call call, byte[] replies, @Nullable Throwable failure) {
    try {
      if (failure == null) {
        call.deliver(replies);
      } else {
        if (Script.failedWith("CROSSSLOT", failure)) {
          layout = Layout.SLOTS;
        }
        call.fail(failure);
      }
    } catch (RuntimeException malformed) {
      call.fail(malformed);
    }
    // Last, so that callers who come straight back still catch the next call.
    List<Call> next;
    synchronized (this) {
      lane.calls.remove(call);
      lane.inFlight -= call.overdue ? 0 : call.commands.size();
      next = nextIfIdle(lane);
    }
    send(lane, next);
  }

  @Override
  public long tick(long nowNanos) {
    List<Command> late = new ArrayList<>();
    List<Command> unsent = new ArrayList<>();
    Map<Lane, List<Call>> leaving = new LinkedHashMap<>();
    long oldestNanos = 0;
    synchronized (this) {
      for (Lane lane : lanes.values()) {
        long ageNanos = expire(lane, nowNanos, late, unsent);
        oldestNanos = Math.max(oldestNanos, ageNanos);
        if (ageNanos > 0 && link.pipelines() && !lane.sending && !lane.waiting.isEmpty()) {
          leaving.put(lane, next(lane));
        }
      }
    }
    leaving.forEach(this::send);
    for (Command command : late) {
      command.reply.completeExceptionally(noAnswerWithin(timeoutNanos(command)));
    }
    for (Command command : unsent) {
      command.reply.completeExceptionally(new HeldUpException(timeoutNanos));
    }
    return oldestNanos;
  }

  /** Collects the commands whose time is up, and returns the age of the lane's oldest call. */
  private long expire(Lane lane, long nowNanos, List<Command> late, List<Command> unsent) {
    long oldestNanos = 0;
    for (Call call : lane.calls) {
      if (call.sentNanos == Call.NOT_TIMED) {
        call.sentNanos = call.sent ? nowNanos : Call.NOT_TIMED;
        continue;
      }
      oldestNanos = Math.max(oldestNanos, nowNanos - call.sentNanos);
      if (!call.overdue && nowNanos - call.sentNanos > timeoutNanos(call.first())) {
        call.overdue = true;
        lane.inFlight -= call.commands.size();
        late.addAll(call.commands);
      }
    }
    while (oldestNanos > timeoutNanos
        && !lane.waiting.isEmpty()
        && nowNanos - lane.waiting.element().queuedNanos > timeoutNanos) {
      unsent.add(lane.waiting.remove());
    }
    return oldestNanos;
  }

  private long timeoutNanos(Command command) {
    return command.patient ? patienceNanos : timeoutNanos;
  }

  /**
   * Throws if a call is long overdue. One that waits for a dead master blocks its lane, even after
   * the client has found the new master and every other call succeeds.
   */
  synchronized void checkProgress() throws TimeoutException {
    for (Lane lane : lanes.values()) {
      for (Call call : lane.calls) {
        if (call.overdue && watchdog.nanos() - call.sentNanos > patienceNanos) {
          throw noAnswerWithin(patienceNanos);
        }
      }
    }
  }

  private static TimeoutException noAnswerWithin(long nanos) {
    return new TimeoutException("No answer within " + nanos / 1_000_000 + " ms");
  }

  @Override
  public synchronized boolean isIdle() {
    return lanes.isEmpty();
  }

  /** Fails what is unanswered, and closes the link. */
  void close() {
    List<Command> unanswered = new ArrayList<>();
    List<Command> unsent = new ArrayList<>();
    synchronized (this) {
      closed = true;
      for (Lane lane : lanes.values()) {
        lane.calls.forEach(call -> unanswered.addAll(call.commands));
        unsent.addAll(lane.waiting);
        lane.waiting.clear();
      }
    }
    watchdog.close();
    IOException lost = new IOException("The connection was closed");
    unanswered.forEach(command -> command.reply.completeExceptionally(lost));
    unsent.forEach(command -> command.reply.completeExceptionally(new NotConnectedException()));
    link.close();
  }
}
