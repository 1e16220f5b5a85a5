package dev.slidegate.internal.redis;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.redis.RefusalCache.Question;
import dev.slidegate.internal.redis.Request.Target;
import dev.slidegate.internal.registry.PolicySpec;
import dev.slidegate.internal.window.Census;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Store;
import dev.slidegate.internal.window.Verdict;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One policy's windows in Redis. Every admission is also counted in this instance's own table,
 * which feeds the gauges and is where {@code on-store-failure: local} starts from.
 */
final class RedisStore implements Store {
  private final PolicySpec policy;
  private final KeyNames names;
  private final Script script;
  private final MemoryStore local;
  private final RoundTrips redis;
  private final StoreFallback fallback;
  private final RefusalCache refusals;
  private final @Nullable TimeSource testClock;

  RedisStore(
      PolicySpec policy,
      KeyNames names,
      MemoryStore local,
      RoundTrips redis,
      StoreFallback fallback,
      @Nullable TimeSource testClock) {
    this.policy = policy;
    this.names = names;
    this.script = Script.of(policy.shape().algorithm());
    this.local = local;
    this.redis = redis;
    this.fallback = fallback;
    this.refusals = new RefusalCache(testClock != null ? testClock : System::nanoTime);
    this.testClock = testClock;
  }

  @Override
  public Verdict take(String key, Limit limit, long cost, long catchUpNanos) {
    Verdict known = refusals.recall(key, limit, 0, cost);
    if (known != null) {
      return known;
    }
    Question question = refusals.ask(key, 0, cost);
    Target target = target(key);
    ByteBuffer reply = redis.ask(Request.take(target, limit, clockMicros(), cost, catchUpNanos));
    if (reply == null) {
      return fallback.take(key, limit, cost, catchUpNanos);
    }
    Answer answer = new Answer(limit, reply);
    if (answer.waitNanos > 0) {
      refusals.remember(question, answer);
      return answer.untaken(0);
    }
    refusals.outdate(key);
    Verdict mirrored = local.mirror(key, limit, cost);
    return answer.taken(
        (sameLimit, permits, takenNanos) -> {
          mirrored.giveBack(permits);
          redis.tell(Request.refund(target, limit, clockMicros(), permits, answer));
          refusals.forget(key);
        });
  }

  @Override
  public Verdict probe(String key, Limit limit, long ahead, long cost) {
    Verdict known = refusals.recall(key, limit, ahead, cost);
    if (known != null) {
      return known;
    }
    Question question = refusals.ask(key, ahead, cost);
    ByteBuffer reply = redis.ask(Request.probe(target(key), limit, clockMicros(), ahead, cost));
    if (reply == null) {
      return fallback.probe(key, limit, ahead, cost);
    }
    Answer answer = new Answer(limit, reply);
    // With no cost or with callers ahead, the decision is already made and only wants readings.
    if (answer.waitNanos > 0 || cost == 0 || ahead > 0) {
      refusals.remember(question, answer);
    }
    return answer.untaken(0);
  }

  @Override
  public @Nullable Verdict knownRefusal(String key, Limit limit, long cost) {
    Verdict known = refusals.recall(key, limit, 0, cost);
    return known != null || isAvailable() ? known : fallback.knownRefusal(key, limit, cost);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public boolean isAvailable() {
    return redis.isAvailable();
  }

  @Override
  public void reset(String key) {
    local.reset(key);
    boolean done = redis.ask(Request.reset(target(key), policy.limit())) != null;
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
              + policy.name()
              + ". Repeat it when Redis is back.");
    }
  }

  @Override
  public void sweep() {
    refusals.sweep();
    local.sweep();
  }

  @Override
  public Census census() {
    return local.census();
  }

  @Override
  public long keys() {
    return local.keys();
  }

  @Override
  public long overflows() {
    return local.overflows();
  }

  private Target target(String key) {
    String digest = KeyNames.digest(key);
    return new Target(script, digest, names.name(digest));
  }

  private long clockMicros() {
    return testClock == null ? Request.SERVER_CLOCK : testClock.nanos() / 1000;
  }
}
