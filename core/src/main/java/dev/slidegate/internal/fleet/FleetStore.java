package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Billing;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.OpenCall;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.RoundTrip;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.window.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One policy's windows in a shared store. Every admission is also counted in this instance's own
 * table, which feeds the gauges and is what {@code on-store-failure} decides on.
 */
final class FleetStore implements Store {
  /**
   * How long an instance takes a claim for settled, so that a key above a threshold costs next to
   * nothing.
   */
  private static final long CLAIMED_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** How often a flood's refusals have the key's settled usage read. */
  private static final long REREAD_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long REREAD = Mark.id("reread");

  private final Fleet fleet;
  private final Connection connection;
  private final Limit none;
  private final boolean billed;
  private final Sender sender;
  private final MemoryStore local;
  private final Leases leases;
  private final OwnPlaces ownPlaces;
  private final StoreFallback fallback;
  private final RefusalCache refusals;
  private final @Nullable Prefetch prefetch;
  private volatile boolean countsEstimates;

  /** A request that has yet to be sent, and the decision that it will bring. */
  record Pending(
      FleetStore store, StoreRequest request, CompletableFuture<StoreDecision> decision) {}

  FleetStore(
      Fleet fleet, Limit configured, Storage storage, MemoryStore local, StoreCounts counts) {
    this.fleet = fleet;
    this.connection = fleet.connection();
    this.none = configured.with(List.of(), null);
    this.sender = new Sender(fleet, configured, counts, local.memory());
    this.billed = storage.isBilled();
    this.local = local;
    this.ownPlaces = new OwnPlaces(this, local);
    this.leases = new Leases(fleet, sender, local.openCalls());
    this.fallback = new StoreFallback(storage.onFailure(), fleet, sender, local, counts, leases);
    this.refusals = new RefusalCache(fleet.clock().local());
    this.prefetch =
        storage.prefetch() == 0
            ? null
            : new Prefetch(
                storage.prefetch(),
                fleet,
                sender,
                fallback,
                (key, digest, taken, permits) -> refund(key, digest, taken, permits, false));
  }

  @Override
  public CompletableFuture<StoreDecision> decide(StoreRequest request, RoundTrip trip) {
    if (request.limit().isAdaptive()) {
      return ownPlaces.decide(request, trip);
    }
    StoreDecision here = request.kind() == null ? probeHere(request) : takeHere(request);
    if (here != null) {
      return CompletableFuture.completedFuture(here);
    }
    Pending pending = new Pending(this, request, new CompletableFuture<>());
    trip.add(fleet.destination(), pending);
    return pending.decision;
  }

  @Override
  public @Nullable StoreDecision knownRefusal(StoreRequest request) {
    if (request.limit().isAdaptive()) {
      return ownPlaces.knownRefusal(request);
    }
    StoreDecision here = probeHere(request.asProbe());
    return here == null || here.allowed() ? null : here;
  }

  private @Nullable StoreDecision probeHere(StoreRequest probe) {
    StoreDecision known =
        refusals.recall(probe.key(), probe.share(), probe.limit(), probe.ahead(), probe.cost());
    return known != null || isAvailable() ? known : fallback.decide(probe);
  }

  private @Nullable StoreDecision takeHere(StoreRequest take) {
    Prefetch.Spent spent =
        prefetch == null
                || isEstimate(take)
                || take.limit().billing() != null
                || take.share() != null
            ? null
            : prefetch.take(take.key(), take.limit(), take.cost());
    if (spent != null) {
      StoreDecision own = local.mirror(take);
      return spent
          .block()
          .taken(
              receipt(take.key(), spent.digest(), own, spent.block(), false),
              spent.spare(),
              own.openCall());
    }
    StoreDecision known =
        take.needed() == 0
            ? null
            : refusals.recall(take.key(), take.share(), take.limit(), 0, take.needed());
    if (known != null) {
      return known;
    }
    return isAvailable() ? fallback.refusalUntilCharged(take) : fallback.decide(take);
  }

  /**
   * The request that the caller must submit for a pending decision.
   *
   * @param mayBeUndone whether another policy can still refuse the call afterwards
   */
  Request prepare(Pending pending, boolean mayBeUndone) {
    StoreRequest call = pending.request;
    String digest = KeyDigests.of(call.key());
    RefusalCache.Question question =
        refusals.ask(call.key(), call.share(), call.ahead(), call.needed());
    OpenCall.Lease lease =
        call.wantsPlace() ? leases.create(digest, call.share(), call.limit()) : null;
    boolean refundable = mayBeUndone || call.kind() != CallKind.INSTANT;
    Operation own =
        sender.operation(
            digest,
            "",
            call.limit(),
            call.kind() == null
                ? new Action.Probe(call.ahead(), call.cost())
                : new Action.Take(
                    call.cost(),
                    call.needed(),
                    call.catchUpNanos(),
                    refundable,
                    lease == null ? null : lease.id,
                    call.limit().billing() == null ? null : call.key()));
    List<Operation> operations = new ArrayList<>(List.of(own));
    Share share = call.share();
    if (share != null) {
      Action counts =
          call.kind() == null
              ? Action.Probe.READ
              : new Action.Take(call.cost(), 0, 0, true, lease == null ? null : lease.id);
      operations.add(
          sender
              .operation(digest, Operation.partOf(share), call.limit().shared().held(), counts)
              .within(local.shares().bound(call.key(), share, call.limit())));
    }
    if (isEstimate(call)) {
      operations.add(
          onEstimates(digest, call.limit(), new Action.Take(call.cost(), 0, 0, true, null)));
    }
    Request request = new Request(operations);
    var unused =
        sender
            .expect(request)
            .thenApply(
                result -> {
                  Reply reply = result.reply();
                  if (reply == null) {
                    undo(result, lease);
                    return fallback.decide(call);
                  }
                  return reply.isTaken()
                      ? taken(call, digest, result.replies(), refundable, lease)
                      : untaken(call, digest, question, result.replies());
                })
            .exceptionally(failure -> fallback.decide(call))
            .whenComplete(
                (decision, failure) -> {
                  if (failure == null) {
                    pending.decision.complete(decision);
                  } else {
                    pending.decision.completeExceptionally(failure);
                  }
                });
    return request;
  }

  private boolean isEstimate(StoreRequest call) {
    return countsEstimates && call.unsettled() && call.cost() > 0 && call.limit().hasRates();
  }

  private Operation onEstimates(String digest, Limit limit, Action action) {
    return sender.operation(
        digest,
        Operation.ESTIMATES,
        limit.with(List.of(limit.rate(limit.rateCount() - 1)), null).with(null),
        action);
  }

  /**
   * The call is decided here instead, so whatever the store turns out to have taken for it goes
   * back.
   */
  private void undo(Sender.Result undecided, OpenCall.@Nullable Lease lease) {
    if (lease != null && !undecided.notApplied()) {
      leases.release(lease);
    }
    var unused =
        undecided
            .request()
            .outcome
            .thenAccept(
                replies -> {
                  for (int index = 0; index < replies.size(); index++) {
                    Operation late = undecided.request().operations.get(index);
                    if (late.action() instanceof Action.Take take && take.cost() > 0) {
                      refundPart(
                          late.digest(),
                          late.part(),
                          replies.get(index),
                          take.cost(),
                          take.refundable());
                    }
                  }
                });
  }

  private StoreDecision taken(
      StoreRequest call,
      String digest,
      List<Reply> replies,
      boolean refundable,
      OpenCall.@Nullable Lease lease) {
    Reply reply = replies.get(0);
    refusals.outdate(call.key());
    StoreDecision own = local.mirror(call);
    fallback.heard(digest, reply, own);
    OpenCall open = own.openCall();
    if (open != null && lease != null) {
      leases.hold(open, lease, true);
    }
    if (open != null && isEstimate(call)) {
      open.atEnd(
          () ->
              refundPart(
                  digest, Operation.ESTIMATES, replies.get(replies.size() - 1), call.cost(), true));
    }
    Receipt whole = receipt(call.key(), digest, own, reply, refundable);
    return reply.taken(
        call.share() == null
            ? whole
            : whole.and(
                permits ->
                    refundPart(
                        digest, Operation.partOf(call.share()), replies.get(1), permits, true)),
        0,
        open);
  }

  /** The call counts both in this instance's table and for the fleet. */
  private Receipt receipt(
      String key, String digest, StoreDecision own, Reply taken, boolean refundable) {
    return new Receipt() {
      @Override
      public void giveBack(Limit limit, long permits, long takenNanos) {
        own.giveBack(permits);
        refund(key, digest, taken, permits, refundable);
      }

      @Override
      public boolean addSurplus(Limit limit, long permits) {
        if (limit.billing() == null) {
          return false;
        }
        local.charge(key, limit, permits);
        deliver(key, digest, limit.withoutPlaces(), new Action.Book(key, permits, taken, 0));
        return true;
      }
    };
  }

  private void refund(String key, String digest, Reply taken, long permits, boolean refundable) {
    if (taken.limit().withoutPlaces().counts()) {
      deliver(
          key,
          digest,
          taken.limit().withoutPlaces(),
          new Action.Refund(taken, permits, refundable));
    }
  }

  private void deliver(String key, String digest, Limit limit, Action action) {
    var unused =
        sender
            .deliver(sender.operation(digest, "", limit, action))
            .thenAccept(result -> heard(key, digest, result));
    refusals.forget(key);
  }

  private void refundPart(
      String digest, String part, Reply taken, long permits, boolean refundable) {
    if (taken.isTaken() && taken.limit().withoutPlaces().counts()) {
      var unused =
          sender.deliver(
              sender.operation(
                  digest,
                  part,
                  taken.limit().withoutPlaces(),
                  new Action.Refund(taken, permits, refundable)));
    }
  }

  /** Nobody knows when a place comes free, so a refusal for want of one is not remembered. */
  private StoreDecision untaken(
      StoreRequest call, String digest, RefusalCache.Question question, List<Reply> replies) {
    Reply reply = replies.get(0);
    Share share = call.share();
    long shareWaitNanos = share == null ? 0 : replies.get(1).waitNanos();
    // With no cost or with callers ahead, the decision is already made and only wants readings.
    boolean forReadings =
        call.kind() == null
            && (call.ahead() > 0 || (call.cost() == 0 && !call.limit().hasPlaces()));
    if (reply.waitNanos() > 0 || shareWaitNanos > 0 || forReadings) {
      refusals.remember(question, reply, shareWaitNanos);
    }
    fallback.heard(call.key(), digest, reply);
    StoreDecision whole = reply.untaken(0);
    return share == null
        ? whole
        : whole.withShare(
            shareWaitNanos,
            share.bound().hasPlace(replies.get(1).placesHeld(), whole.freePlaces()));
  }

  @Override
  public void chargeShare(String key, Share share, Limit limit, long cost) {
    local.chargeShare(key, share, limit, cost);
    Limit rates = limit.shared().held().withoutPlaces();
    if (rates.hasRates()) {
      var unused =
          sender.send(
              List.of(
                  sender.operation(
                      KeyDigests.of(key),
                      Operation.partOf(share),
                      rates,
                      new Action.Charge(cost))));
    }
  }

  @Override
  public void charge(String key, Limit limit, long cost) {
    Limit rates = limit.withoutPlaces();
    if (!rates.counts()) {
      return;
    }
    String digest = KeyDigests.of(key);
    if (!isAvailable()) {
      fallback.adopt(key, digest, rates);
    }
    local.charge(key, rates, cost);
    Billing billing = rates.billing();
    Runnable later =
        billing == null
            ? () -> fallback.chargeLater(digest, rates, cost)
            : fallback.bookLater(key, rates, billing, cost);
    var unused =
        ask(
                key,
                digest,
                rates,
                billing == null ? new Action.Charge(cost) : new Action.Book(key, cost, null, 0))
            .thenAccept(result -> result.ifNotApplied(later));
    refusals.forget(key);
  }

  @Override
  public CompletableFuture<KeyUsage> usage(String key, Limit limit) {
    if (limit.isAdaptive()) {
      return ownPlaces.usage(key, limit);
    }
    String digest = KeyDigests.of(key);
    return ask(key, digest, limit, Action.Probe.READ)
        .thenApply(
            result ->
                result.replies().isEmpty()
                    ? fallback.usage(key, digest, limit)
                    : result.replies().get(0).usage());
  }

  private CompletableFuture<Sender.Result> ask(
      String key, String digest, Limit limit, Action action) {
    return sender.send(digest, limit, action).thenApply(result -> heard(key, digest, result));
  }

  private Sender.Result heard(String key, String digest, Sender.Result result) {
    Reply reply = result.reply();
    if (reply != null) {
      fallback.heard(key, digest, reply);
    }
    return result;
  }

  /** After something else than a call has made room for a key. */
  void forgetRefusals(String key) {
    refusals.forget(key);
  }

  /** Blocks until this instance's refunds and bookings are in the ledger, or overdue. */
  void awaitSettlements() {
    sender.awaitSettlements();
  }

  /** Calls that are still open keep their estimate. */
  void close() {
    if (billed) {
      local.openCalls().all().forEach(call -> call.end(false));
      fallback.close();
    }
  }

  @Override
  public void expectThresholds() {
    countsEstimates = true;
  }

  @Override
  public CompletableFuture<Settled> settled(String key, Limit limit, boolean afterRefusal) {
    if (afterRefusal && !(local.mark(key, REREAD, REREAD_NANOS) && local.holds(key))) {
      return CompletableFuture.completedFuture(Settled.NOTHING);
    }
    String digest = KeyDigests.of(key);
    Operation estimates = onEstimates(digest, limit, Action.Probe.READ);
    return sender
        .send(
            List.of(sender.operation(digest, "", estimates.limit(), Action.Probe.READ), estimates))
        .thenApply(
            result -> {
              if (result.reply() == null) {
                return Settled.NOTHING;
              }
              Reading all = result.replies().get(0).readings().get(0);
              return new Settled(
                  all.used()
                      - result.replies().get(1).readings().stream().mapToLong(Reading::used).sum(),
                  all.clearNanos());
            });
  }

  @Override
  public CompletableFuture<Boolean> claim(String key, String name, long durationNanos) {
    long id = Mark.id(name);
    if (!local.mark(key, id, Math.min(durationNanos, CLAIMED_NANOS))) {
      return CompletableFuture.completedFuture(false);
    }
    return sender
        .send(
            List.of(
                sender.operation(
                    KeyDigests.of(key),
                    Operation.CLAIMS,
                    none,
                    new Action.Claim(name, durationNanos))))
        .thenApply(
            result -> {
              Reply reply = result.reply();
              if (reply == null) {
                local.unmark(key, id);
              }
              return reply != null && reply.isTaken();
            });
  }

  @Override
  public boolean isAvailable() {
    return connection.isAvailable();
  }

  @Override
  public void reset(String key) {
    List<String> parts =
        countsEstimates ? List.of("", Operation.ESTIMATES, Operation.CLAIMS) : List.of("");
    StoreWriteException.inSteps(
        parts.stream().<Runnable>map(part -> () -> reset(key, part)).toList());
  }

  private void reset(String key, String part) {
    String digest = KeyDigests.of(key);
    Sender.Result result =
        sender
            .send(
                List.of(
                    sender.operation(digest, part, none, new Action.Reset(sender.reachNanos()))))
            .join();
    if (part.isEmpty() && !result.notApplied()) {
      fallback.reset(key, digest);
      refusals.forget(key);
      if (prefetch != null) {
        prefetch.forget(key);
      }
    }
    if (result.reply() == null) {
      throw new StoreWriteException(
          connection.backend().kind().title(), !result.notApplied(), null);
    }
  }

  @Override
  public void reset(String key, Limit limit, Rate rate) {
    List<Runnable> steps =
        new ArrayList<>(List.of(() -> resetWindow(key, limit.withoutPlaces(), rate)));
    if (countsEstimates && limit.isLongest(rate)) {
      steps.add(() -> reset(key, Operation.ESTIMATES));
      steps.add(() -> reset(key, Operation.CLAIMS));
    }
    StoreWriteException.inSteps(steps);
  }

  private void resetWindow(String key, Limit limit, Rate rate) {
    Limit asked = limit.rates().contains(rate) ? limit : none.with(List.of(rate), null);
    Sender.Result result = ask(key, KeyDigests.of(key), asked, new Action.ResetWindow(rate)).join();
    if (!result.notApplied()) {
      local.reset(key, limit, rate);
      refusals.forget(key);
    }
    if (result.reply() == null) {
      throw new StoreWriteException(
          connection.backend().kind().title(), !result.notApplied(), null);
    }
  }

  @Override
  public void resetAll() {
    boolean touched = true;
    try {
      connection.link().resetAll(sender.storedName(), fleet.clock().micros(), sender.reachNanos());
    } catch (RuntimeException e) {
      touched = !NotAppliedException.isCauseOf(e);
      throw connection.unconfirmed(e);
    } finally {
      if (touched) {
        fallback.resetAll();
        refusals.forgetAll();
        if (prefetch != null) {
          prefetch.forgetAll();
        }
      }
    }
  }

  @Override
  public void sweep() {
    refusals.sweep();
    fallback.sweep();
  }
}
