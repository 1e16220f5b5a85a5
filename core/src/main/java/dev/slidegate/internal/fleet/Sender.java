package dev.slidegate.internal.fleet;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** Sends one policy's operations, and tells its meters and the log how each ended. */
final class Sender {
  private static final long LASTING_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long CALM_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** An operation that is kept for later, with the reply that it refers to. */
  private static final int KEPT_BYTES = 500;

  private final Fleet fleet;
  private final String policy;
  private final StoreCounts counts;
  private final MemoryAccount memory;
  private final RecurringTask resending;
  private final Queue<Kept> kept = new ConcurrentLinkedQueue<>();

  /**
   * The refunds and bookings under a billed limit whose outcome is not known yet, each with its
   * end.
   */
  private final Map<Request, CompletableFuture<?>> settling = new ConcurrentHashMap<>();

  private final LongAccumulator reachNanos = new LongAccumulator(Math::max, 0);
  private final RecurringWarning warning = new RecurringWarning(Sender.class, System::nanoTime);
  private long firstFailureNanos;
  private long latestFailureNanos = System.nanoTime() - CALM_NANOS;

  private record Kept(Operation operation, long untilNanos) {}

  /**
   * How a request has ended within the timeout.
   *
   * @param replies empty if the store did not decide it
   * @param notApplied whether it is certain by now that the store did nothing
   */
  record Result(List<Reply> replies, boolean notApplied, Request request) {
    /** To the first operation. */
    @Nullable Reply reply() {
      return replies.isEmpty() ? null : replies.get(0);
    }

    /** Runs a task if and when it is certain that the store did nothing. */
    void ifNotApplied(Runnable task) {
      var unused =
          request.outcome.whenComplete(
              (late, failure) -> {
                if (failure == null
                    ? late.get(0).trouble() != null
                    : NotAppliedException.isCauseOf(failure)) {
                  task.run();
                }
              });
    }
  }

  Sender(Fleet fleet, Limit configured, StoreCounts counts, MemoryAccount memory) {
    this.fleet = fleet;
    this.policy = configured.policy();
    this.counts = counts;
    this.memory = memory;
    this.resending = new RecurringTask(fleet.thread(), this::resend);
    noteReach(configured);
  }

  /** The policy as the store spells it. */
  String storedName() {
    return fleet.state().storedName(policy);
  }

  Operation operation(String digest, String part, Limit limit, Action action) {
    noteReach(limit);
    return new Operation(storedName(), digest, part, limit, action, fleet.clock().micros());
  }

  private void noteReach(Limit limit) {
    for (int index = 0; index < limit.rateCount(); index++) {
      reachNanos.accumulate(limit.rate(index).reachNanos());
    }
  }

  /** The longest that a permit has counted under any of the policy's limits so far. */
  long reachNanos() {
    return reachNanos.get();
  }

  /** Never blocks or fails. Later operations on the same key come after this one. */
  CompletableFuture<Result> send(String digest, Limit limit, Action action) {
    return send(List.of(operation(digest, "", limit, action)));
  }

  CompletableFuture<Result> send(List<Operation> operations) {
    Request request = new Request(operations);
    CompletableFuture<Result> result = expect(request);
    Operation first = operations.get(0);
    if (first.limit().billing() != null
        && (first.action() instanceof Action.Refund || first.action() instanceof Action.Book)) {
      settling.put(
          request, request.outcome.handle((replies, failure) -> settling.remove(request) != null));
    }
    fleet.connection().submit(List.of(request));
    return result;
  }

  /**
   * Sends an operation, and again after an outage if it was surely not applied and memory allows.
   */
  CompletableFuture<Result> deliver(Operation operation) {
    return deliver(operation, System.nanoTime() + reachNanos());
  }

  private CompletableFuture<Result> deliver(Operation operation, long untilNanos) {
    return send(List.of(operation))
        .thenApply(
            result -> {
              result.ifNotApplied(
                  () -> {
                    if (keeps(operation, untilNanos)) {
                      kept.add(new Kept(operation, untilNanos));
                      resending.start();
                    }
                  });
              return result;
            });
  }

  /** What is billed is always kept. It belongs to a call that was open, and so was paid for. */
  private boolean keeps(Operation operation, long untilNanos) {
    if (operation.limit().billing() != null) {
      memory.add(KEPT_BYTES);
      return true;
    }
    return untilNanos - System.nanoTime() > 0 && memory.tryReserve(KEPT_BYTES);
  }

  /** Waits until what has been sent of them is answered, or overdue. */
  void awaitSettlements() {
    Map<Request, CompletableFuture<?>> sent = Map.copyOf(settling);
    sent.keySet().forEach(request -> request.replies.exceptionally(failure -> List.of()).join());
    CompletableFuture.allOf(sent.values().toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, fleet.connection().timeout().toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }

  List<Operation> unansweredSettlements() {
    return settling.keySet().stream().map(request -> request.operations.get(0)).toList();
  }

  /** What waits to be sent again. */
  List<Operation> kept() {
    return kept.stream().map(Kept::operation).toList();
  }

  boolean resend() {
    Connection connection = fleet.connection();
    for (int left = Math.min(kept.size(), connection.bulk());
        left > 0 && connection.isAvailable();
        left--) {
      Kept again = kept.poll();
      if (again == null) {
        break;
      }
      Operation first = again.operation;
      memory.add(-KEPT_BYTES);
      var unused =
          deliver(
              operation(first.digest(), first.part(), first.limit(), first.action()),
              again.untilNanos);
    }
    return !kept.isEmpty();
  }

  /** The result of a request that the caller is about to submit. */
  CompletableFuture<Result> expect(Request request) {
    return request.replies.handle((replies, failure) -> end(request, replies, failure));
  }

  private Result end(Request request, List<Reply> replies, @Nullable Throwable failure) {
    Throwable cause = failure == null ? null : NotAppliedException.root(failure);
    if (cause instanceof NotAppliedException) {
      return new Result(List.of(), true, request);
    }
    String trouble = cause == null ? replies.get(0).trouble() : null;
    boolean decided = cause == null && trouble == null;
    StoreCounts.StoreCall failed =
        cause instanceof TimeoutException
            ? StoreCounts.StoreCall.TIMEOUT
            : StoreCounts.StoreCall.ERROR;
    counts
        .storeCalls(decided ? StoreCounts.StoreCall.SUCCESS : failed)
        .record(System.nanoTime() - request.createdNanos);
    if (trouble != null) {
      warning.log(trouble.formatted(policy), null);
    } else if (cause != null && failuresLast() && fleet.connection().isAvailable()) {
      warning.log(
          "%s keeps failing some calls, and policy %s decides those by its on-store-failure. Cause: %s."
              .formatted(
                  fleet.connection().backend().kind().title(),
                  policy,
                  SettingException.quote(cause)),
          null);
    }
    return new Result(
        decided ? replies : List.of(),
        trouble != null || NotAppliedException.isCauseOf(failure),
        request);
  }

  /** Notes a failure. Too few in a row to lose the link would otherwise go unreported for good. */
  private synchronized boolean failuresLast() {
    long nowNanos = System.nanoTime();
    if (nowNanos - latestFailureNanos >= CALM_NANOS) {
      firstFailureNanos = nowNanos;
    }
    latestFailureNanos = nowNanos;
    return nowNanos - firstFailureNanos >= LASTING_NANOS;
  }
}
