package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.Leases.Lease;
import dev.slidegate.internal.redis.RefusalCache.Question;
import dev.slidegate.internal.redis.RoundTrips.Result;
import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.script.KeyNames;
import dev.slidegate.internal.redis.script.Reply;
import dev.slidegate.internal.redis.script.Request;
import dev.slidegate.internal.redis.script.Requests;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.text.KeyDigests;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One policy's windows in Redis. Every admission is also counted in this instance's own table,
 * which feeds the gauges and is what {@code on-store-failure} decides on.
 */
final class RedisStore implements RemoteStore {
  private final String policy;
  private final Connection connection;
  private final RoundTrips redis;
  private final Requests requests;
  private final KeyNames names;
  private final LocalStore local;
  private final Leases leases;
  private final StoreFallback fallback;
  private final RefusalCache refusals;
  private final @Nullable Prefetch prefetch;

  /** A request that has yet to be submitted, and the decision that it will bring. */
  private record Pending(Request request, CompletableFuture<StoreDecision> decision) {}

  RedisStore(
      String policy,
      Wiring wiring,
      LocalStore local,
      Leases leases,
      StoreFallback fallback,
      int prefetch) {
    this.policy = policy;
    this.connection = wiring.connection();
    this.redis = wiring.redis();
    this.requests = wiring.requests();
    this.names = wiring.names();
    this.local = local;
    this.leases = leases;
    this.fallback = fallback;
    this.refusals = new RefusalCache(wiring.clock().local());
    this.prefetch =
        prefetch == 0
            ? null
            : new Prefetch(
                prefetch,
                wiring,
                fallback,
                (key, digest, taken, permits) -> refund(key, digest, taken, permits, false));
  }

  @Override
  public @Nullable StoreDecision take(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    Prefetch.Spent spent = prefetch == null ? null : prefetch.take(key, limit, cost);
    if (spent != null) {
      LongConsumer refund = permits -> refund(key, spent.digest(), spent.block(), permits, false);
      return spent
          .block()
          .taken(
              new SharedReceipt(local.mirror(key, limit, cost, kind), refund, leases, null),
              spent.spare());
    }
    long needed = kind.needed(cost);
    StoreDecision known = needed == 0 ? null : refusals.recall(key, limit, 0, needed);
    if (known != null) {
      return known;
    }
    return isAvailable()
        ? fallback.refusalUntilCharged(key, limit, needed)
        : fallback.take(key, limit, cost, kind, catchUpNanos);
  }

  @Override
  public @Nullable StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    StoreDecision known = refusals.recall(key, limit, ahead, cost);
    return known != null || isAvailable() ? known : fallback.probe(key, limit, ahead, cost);
  }

  /**
   * On one server the binding requests are taken together or not at all. Elsewhere they go side by
   * side, and any may have to be given back.
   */
  @Override
  public CompletableFuture<List<StoreDecision>> decide(List<StoreRequest> calls) {
    if (calls.size() == 1) {
      Pending only = prepare(calls.get(0), false);
      connection.submit(only.request.alone());
      return only.decision.thenApply(List::of);
    }
    boolean oneServer = connection.isOneServer();
    List<Request> together = new ArrayList<>();
    List<CompletableFuture<StoreDecision>> decisions = new ArrayList<>();
    for (StoreRequest call : calls) {
      boolean joins = oneServer && call.binding();
      Pending pending = ((RedisStore) call.store()).prepare(call, !joins);
      decisions.add(pending.decision);
      if (joins) {
        together.add(pending.request);
      } else {
        connection.submit(pending.request.alone());
      }
    }
    if (!together.isEmpty()) {
      connection.submit(Request.together(together));
    }
    return CompletableFuture.allOf(decisions.toArray(CompletableFuture<?>[]::new))
        .thenApply(unused -> decisions.stream().map(CompletableFuture::join).toList());
  }

  private Pending prepare(StoreRequest call, boolean mayBeUndone) {
    String digest = KeyDigests.of(call.key());
    CallKind kind = call.kind();
    long needed = kind == null ? call.cost() : kind.needed(call.cost());
    Question question = refusals.ask(call.key(), call.ahead(), needed);
    if (kind == null) {
      Request probe = requests.probe(digest, call.limit(), call.ahead(), needed);
      return new Pending(
          probe,
          redis.expect(probe).thenApply(result -> probed(call, digest, question, result.reply())));
    }
    boolean open = kind != CallKind.INSTANT;
    boolean recorded = open || mayBeUndone;
    Lease lease = open && call.limit().hasPlaces() ? new Lease(digest, call.limit()) : null;
    Request take =
        requests.take(
            digest,
            call.limit(),
            call.cost(),
            needed,
            call.catchUpNanos(),
            recorded,
            lease == null ? null : lease.id);
    return new Pending(
        take,
        redis
            .expect(take)
            .thenApply(
                result -> {
                  Reply reply = result.reply();
                  if (reply == null) {
                    if (lease != null && !result.untouched()) {
                      leases.releaseUnconfirmed(lease);
                    }
                    return fallback.take(
                        call.key(), call.limit(), call.cost(), kind, call.catchUpNanos());
                  }
                  return reply.isTaken()
                      ? taken(call, kind, digest, reply, recorded, lease)
                      : untaken(digest, question, reply, false);
                }));
  }

  private StoreDecision taken(
      StoreRequest call,
      CallKind kind,
      String digest,
      Reply reply,
      boolean recorded,
      @Nullable Lease lease) {
    String key = call.key();
    refusals.outdate(key);
    StoreDecision own = local.mirror(key, call.limit(), call.cost(), kind);
    fallback.heard(digest, reply, own);
    if (lease != null) {
      leases.hold(lease, true);
    }
    LongConsumer refund = permits -> refund(key, digest, reply, permits, recorded);
    return reply.taken(new SharedReceipt(own, refund, leases, lease), 0);
  }

  private void refund(String key, String digest, Reply taken, long permits, boolean recorded) {
    var unused = tell(key, digest, requests.refund(digest, taken, permits, recorded));
    refusals.forget(key);
  }

  private StoreDecision probed(
      StoreRequest call, String digest, Question question, @Nullable Reply reply) {
    if (reply == null) {
      return fallback.probe(call.key(), call.limit(), call.ahead(), call.cost());
    }
    // With no cost or with callers ahead, the decision is already made and only wants readings.
    boolean forReadings = call.ahead() > 0 || (call.cost() == 0 && !call.limit().hasPlaces());
    return untaken(digest, question, reply, forReadings);
  }

  /** Nobody knows when a place comes free, so a refusal for want of one is not remembered. */
  private StoreDecision untaken(
      String digest, Question question, Reply reply, boolean forReadings) {
    if (reply.waitNanos() > 0 || forReadings) {
      refusals.remember(question, reply);
    }
    fallback.heard(question.key(), digest, reply);
    return reply.untaken(0);
  }

  @Override
  public void charge(String key, Limit limit, long cost) {
    Limit rates = limit.withoutPlaces();
    if (rates.isUnlimited()) {
      return;
    }
    String digest = isAvailable() ? KeyDigests.of(key) : fallback.adopt(key);
    local.charge(key, rates, cost);
    var unused =
        tell(key, digest, requests.charge(digest, rates, cost))
            .thenAccept(
                result -> {
                  if (result.untouched()) {
                    fallback.chargeLater(digest, rates, cost);
                  }
                });
    refusals.forget(key);
  }

  @Override
  public CompletableFuture<KeyUsage> usage(String key, Limit limit) {
    String digest = KeyDigests.of(key);
    return tell(key, digest, requests.probe(digest, limit, 0, 0))
        .thenApply(
            result -> result.reply() != null ? result.reply().usage() : fallback.usage(key, limit));
  }

  private CompletableFuture<Result> tell(String key, String digest, Request request) {
    return redis
        .send(request)
        .thenApply(
            result -> {
              if (result.reply() != null) {
                fallback.heard(key, digest, result.reply());
              }
              return result;
            });
  }

  @Override
  public boolean isAvailable() {
    return connection.isAvailable();
  }

  @Override
  public void reset(String key) {
    String digest = KeyDigests.of(key);
    fallback.reset(key, digest);
    boolean done = redis.send(requests.reset(digest)).join().reply() != null;
    refusals.forget(key);
    if (prefetch != null) {
      prefetch.forget(key);
    }
    if (!done) {
      throw unconfirmedReset(null);
    }
  }

  @Override
  public void resetAll() {
    try {
      fallback.resetAll();
      connection.deleteAll(names.pattern());
    } catch (RuntimeException e) {
      throw unconfirmedReset(e);
    } finally {
      refusals.forgetAll();
      if (prefetch != null) {
        prefetch.forgetAll();
      }
    }
  }

  private IllegalStateException unconfirmedReset(@Nullable Throwable cause) {
    return new IllegalStateException(
        "Redis did not confirm the reset under policy "
            + policy
            + ". Repeat it when Redis is back.",
        cause);
  }

  @Override
  public void sweep() {
    refusals.sweep();
    fallback.sweep();
  }
}
