package dev.slidegate.internal.redis;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.RefusalCache.Question;
import dev.slidegate.internal.redis.Request.Target;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One policy's windows in Redis. Every admission is also counted in this instance's own table,
 * which feeds the gauges and is where {@code on-store-failure: local} starts from.
 */
final class RedisStore implements RemoteStore {
  private final Limit configured;
  private final KeyNames names;
  private final Script script;
  private final LocalStore local;
  private final RoundTrips redis;
  private final StoreFallback fallback;
  private final RefusalCache refusals;
  private final @Nullable TimeSource testClock;

  RedisStore(
      Limit configured,
      KeyNames names,
      LocalStore local,
      RoundTrips redis,
      StoreFallback fallback,
      @Nullable TimeSource testClock) {
    this.configured = configured;
    this.names = names;
    this.script = Script.of(configured.algorithm());
    this.local = local;
    this.redis = redis;
    this.fallback = fallback;
    this.refusals = new RefusalCache(testClock != null ? testClock : System::nanoTime);
    this.testClock = testClock;
  }

  @Override
  public @Nullable StoreDecision take(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    StoreDecision known = refusals.recall(key, limit, 0, cost);
    return known != null || isAvailable()
        ? known
        : fallback.take(key, limit, cost, kind, catchUpNanos);
  }

  @Override
  public @Nullable StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    StoreDecision known = refusals.recall(key, limit, ahead, cost);
    return known != null || isAvailable() ? known : fallback.probe(key, limit, ahead, cost);
  }

  @Override
  public CompletableFuture<List<StoreDecision>> decide(List<StoreRequest> requests) {
    List<CompletableFuture<StoreDecision>> each =
        requests.stream().map(request -> ((RedisStore) request.store()).send(request)).toList();
    return CompletableFuture.allOf(each.toArray(CompletableFuture<?>[]::new))
        .thenApply(unused -> each.stream().map(CompletableFuture::join).toList());
  }

  private CompletableFuture<StoreDecision> send(StoreRequest call) {
    String key = call.key();
    Limit limit = call.limit();
    long cost = call.cost();
    CallKind kind = call.kind();
    Question question = refusals.ask(key, call.ahead(), cost);
    Target target = target(key);
    if (kind == null) {
      return redis
          .send(Request.probe(target, limit, clockMicros(), call.ahead(), cost))
          .thenApply(
              bytes ->
                  bytes == null
                      ? fallback.probe(key, limit, call.ahead(), cost)
                      : probed(question, new Reply(limit, bytes)));
    }
    return redis
        .send(Request.take(target, limit, clockMicros(), cost, call.catchUpNanos()))
        .thenApply(
            bytes ->
                bytes == null
                    ? fallback.take(key, limit, cost, kind, call.catchUpNanos())
                    : taken(question, target, kind, new Reply(limit, bytes)));
  }

  private StoreDecision taken(Question question, Target target, CallKind kind, Reply reply) {
    if (reply.waitNanos > 0) {
      refusals.remember(question, reply);
      return reply.untaken(0);
    }
    refusals.outdate(question.key());
    StoreDecision mirrored = local.mirror(question.key(), reply.limit, question.cost(), kind);
    return reply.taken(
        (limit, permits, takenNanos) -> {
          mirrored.giveBack(permits);
          redis.tell(Request.refund(target, limit, clockMicros(), permits, reply));
          refusals.forget(question.key());
        });
  }

  private StoreDecision probed(Question question, Reply reply) {
    // With no cost or with callers ahead, the decision is already made and only wants readings.
    if (reply.waitNanos > 0 || question.cost() == 0 || question.ahead() > 0) {
      refusals.remember(question, reply);
    }
    return reply.untaken(0);
  }

  @Override
  public void charge(String key, Limit limit, long cost) {
    local.charge(key, limit, cost);
    redis.tell(Request.charge(target(key), limit, clockMicros(), cost));
    refusals.outdate(key);
  }

  @Override
  public boolean isAvailable() {
    return redis.isAvailable();
  }

  @Override
  public void reset(String key) {
    local.reset(key);
    boolean done = redis.ask(Request.reset(target(key), configured)) != null;
    refusals.forget(key);
    requireReset(done);
  }

  @Override
  public void resetAll() {
    local.resetAll();
    try {
      requireReset(redis.deleteAll(names.pattern()));
    } finally {
      refusals.forgetAll();
    }
  }

  private void requireReset(boolean done) {
    if (!done) {
      throw new IllegalStateException(
          "Redis did not confirm the reset under policy "
              + configured.policy()
              + ". Repeat it when Redis is back.");
    }
  }

  @Override
  public void sweep() {
    refusals.sweep();
    local.sweep();
  }

  private Target target(String key) {
    String digest = KeyNames.digest(key);
    return new Target(script, digest, names.name(digest));
  }

  private long clockMicros() {
    return testClock == null ? Request.SERVER_CLOCK : testClock.nanos() / 1000;
  }
}
