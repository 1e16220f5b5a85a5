package dev.slidegate.internal.fleet;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/*
 * Sends groups of requests that arrive together as one call, and times the calls.
 *
 * A group that finds its lane idle leaves at once. The others leave together when the replies are in or,
 * if the store is too far away for that, at the watchdog's next tick. So a near server gets large batches,
 * and a far one costs a request a millisecond and not a second round trip. Only one thread sends for a
 * lane at a time, which keeps its requests in order: a refund needs nobody to wait for it. A link that
 * cannot pipeline keeps that order only with one call in flight, so there requests do wait for the call
 * before them.
 *
 * A timeout starts when its call is sent, since waiting here is no fault of the store's. Requests that
 * are held up behind an overdue call fail after one timeout too.
 */
final class Batcher implements Watchdog.Watched {
  /** Bounds the time for which one call keeps the server busy. */
  private static final int MAX_BATCH = 128;

  /** Bounds the time for which a call stands behind this instance's others at the server. */
  private static final int MAX_IN_FLIGHT = 16 * MAX_BATCH;

  private static final long MIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long NOT_TIMED = -1;

  private final Link link;
  private final long timeoutNanos;
  private final long patienceNanos;
  private final Watchdog watchdog;

  /** The lanes that have work. They, and all in them, are guarded by this batcher. */
  private final Map<String, Lane> lanes = new HashMap<>();

  /** Other work than decisions, with the time at which it began. */
  private final IdentityHashMap<CompletableFuture<?>, Long> patient = new IdentityHashMap<>();

  private boolean closed;

  /** Requests that are taken together or not at all. Times here are on the watchdog's clock. */
  private record Group(List<Request> requests, String route, long queuedNanos) {
    List<Operation> operations() {
      return requests.size() == 1
          ? requests.get(0).operations
          : requests.stream().flatMap(request -> request.operations.stream()).toList();
    }
  }

  private static final class Call {
    final List<Group> groups = new ArrayList<>();
    final List<Request> requests = new ArrayList<>();

    /** Whether the client has been given it. */
    volatile boolean sent;

    long sentNanos = NOT_TIMED;
    boolean overdue;
  }

  private static final class Lane {
    final String name;
    final Queue<Group> waiting = new ArrayDeque<>();
    final Queue<Call> calls = new ArrayDeque<>();
    int inFlight;
    boolean sending;

    Lane(String name) {
      this.name = name;
    }
  }

  Batcher(String store, Link link, long timeoutNanos) {
    this.link = link;
    this.timeoutNanos = timeoutNanos;
    this.patienceNanos = Math.max(timeoutNanos, MIN_PATIENCE_NANOS);
    this.watchdog = new Watchdog(store, this, link, timeoutNanos);
    watchdog.start();
  }

  Link link() {
    return link;
  }

  void submit(List<Request> group) {
    String route = link.isOneServer() ? "" : group.get(0).operations.get(0).route();
    Lane lane = null;
    List<Call> calls = List.of();
    synchronized (this) {
      if (!closed) {
        lane = lanes.computeIfAbsent(link.pipelines() ? "" : route, Lane::new);
        lane.waiting.add(new Group(group, route, watchdog.nanos()));
        calls = nextIfIdle(lane);
      }
    }
    if (lane == null) {
      group.forEach(request -> request.fail(new NotAppliedException(null)));
    } else if (!calls.isEmpty()) {
      watchdog.wake();
      send(lane, calls);
    }
  }

  /**
   * Runs work in no order with the rest. It fails after two seconds or the timeout, whichever is
   * longer.
   */
  <T> CompletableFuture<T> run(Function<Link, CompletableFuture<T>> work) {
    CompletableFuture<T> result = CompletableFuture.completedFuture(link).thenCompose(work).copy();
    synchronized (this) {
      if (closed) {
        return result.orTimeout(patienceNanos, TimeUnit.NANOSECONDS);
      }
      patient.put(result, watchdog.nanos());
    }
    watchdog.wake();
    return result.whenComplete((value, failure) -> forget(result));
  }

  private synchronized void forget(CompletableFuture<?> work) {
    patient.remove(work);
  }

  private List<Call> nextIfIdle(Lane lane) {
    if (lane.sending || !lane.calls.isEmpty()) {
      return List.of();
    }
    if (lane.waiting.isEmpty()) {
      lanes.remove(lane.name, lane);
      return List.of();
    }
    return next(lane);
  }

  /** If it returns any calls, the caller must send them. */
  private List<Call> next(Lane lane) {
    List<Call> calls = new ArrayList<>();
    Map<String, Call> open = new HashMap<>();
    int most = link.pipelines() ? MAX_IN_FLIGHT : MAX_BATCH;
    for (; lane.inFlight < most && !lane.waiting.isEmpty(); lane.inFlight++) {
      Group group = lane.waiting.remove();
      Call call = open.get(group.route);
      if (call == null || call.groups.size() == MAX_BATCH) {
        call = new Call();
        open.put(group.route, call);
        calls.add(call);
      }
      call.groups.add(group);
      call.requests.addAll(group.requests);
    }
    lane.calls.addAll(calls);
    lane.sending = !calls.isEmpty();
    return calls;
  }

  private void send(Lane lane, List<Call> first) {
    List<Call> calls = first;
    while (!calls.isEmpty()) {
      if (calls.size() == 1) {
        send(lane, calls.get(0));
      } else {
        List<Call> several = calls;
        link.together(() -> several.forEach(call -> send(lane, call)));
      }
      synchronized (this) {
        lane.sending = false;
        calls = nextIfIdle(lane);
      }
    }
  }

  private void send(Lane lane, Call call) {
    List<List<Operation>> groups = new ArrayList<>(call.groups.size());
    call.groups.forEach(group -> groups.add(group.operations()));
    CompletableFuture<List<Reply>> replies;
    try {
      replies = link.apply(groups, () -> timeAgain(call));
    } catch (RuntimeException e) {
      replies = CompletableFuture.failedFuture(e);
    }
    call.sent = true;
    var unused = replies.whenComplete((answers, failure) -> finish(lane, call, answers, failure));
  }

  private synchronized boolean timeAgain(Call call) {
    if (!call.overdue) {
      call.sentNanos = NOT_TIMED;
    }
    return !call.overdue && !closed;
  }

  private void finish(Lane lane, Call call, List<Reply> replies, @Nullable Throwable failure) {
    int from = 0;
    for (Request request : call.requests) {
      if (failure == null) {
        request.complete(replies.subList(from, from + request.operations.size()));
        from += request.operations.size();
      } else {
        request.fail(failure);
      }
    }
    // Last, so that callers who come straight back still catch the next call.
    List<Call> next;
    synchronized (this) {
      lane.calls.remove(call);
      lane.inFlight -= call.overdue ? 0 : call.groups.size();
      next = nextIfIdle(lane);
    }
    send(lane, next);
  }

  @Override
  public long tick(long nowNanos) {
    List<Request> late = new ArrayList<>();
    List<Request> unsent = new ArrayList<>();
    List<CompletableFuture<?>> lateWork = new ArrayList<>();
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
      for (Map.Entry<CompletableFuture<?>, Long> work : patient.entrySet()) {
        oldestNanos = Math.max(oldestNanos, nowNanos - work.getValue());
        if (nowNanos - work.getValue() > patienceNanos) {
          lateWork.add(work.getKey());
        }
      }
    }
    leaving.forEach(this::send);
    late.forEach(request -> request.replies.completeExceptionally(noAnswerWithin(timeoutNanos)));
    unsent.forEach(request -> request.fail(new NotAppliedException(noAnswerWithin(timeoutNanos))));
    lateWork.forEach(work -> work.completeExceptionally(noAnswerWithin(patienceNanos)));
    return oldestNanos;
  }

  /** Collects the requests whose time is up, and returns the age of the lane's oldest call. */
  private long expire(Lane lane, long nowNanos, List<Request> late, List<Request> unsent) {
    long oldestNanos = 0;
    for (Call call : lane.calls) {
      if (call.sentNanos == NOT_TIMED) {
        call.sentNanos = call.sent ? nowNanos : NOT_TIMED;
        continue;
      }
      oldestNanos = Math.max(oldestNanos, nowNanos - call.sentNanos);
      if (!call.overdue && nowNanos - call.sentNanos > timeoutNanos) {
        call.overdue = true;
        lane.inFlight -= call.groups.size();
        late.addAll(call.requests);
      }
    }
    while (oldestNanos > timeoutNanos
        && !lane.waiting.isEmpty()
        && nowNanos - lane.waiting.element().queuedNanos > timeoutNanos) {
      unsent.addAll(lane.waiting.remove().requests);
    }
    return oldestNanos;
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
    return lanes.isEmpty() && patient.isEmpty();
  }

  /** Fails what is unanswered, and closes the link. */
  void close() {
    List<CompletableFuture<?>> unanswered;
    List<Request> unsent = new ArrayList<>();
    synchronized (this) {
      closed = true;
      unanswered = new ArrayList<>(patient.keySet());
      for (Lane lane : lanes.values()) {
        lane.calls.forEach(
            call -> call.requests.forEach(request -> unanswered.add(request.replies)));
        lane.waiting.forEach(group -> unsent.addAll(group.requests));
        lane.waiting.clear();
      }
    }
    watchdog.close();
    IOException lost = new IOException("The connection was closed");
    unanswered.forEach(reply -> reply.completeExceptionally(lost));
    unsent.forEach(request -> request.fail(new NotAppliedException(null)));
    link.close();
  }
}
