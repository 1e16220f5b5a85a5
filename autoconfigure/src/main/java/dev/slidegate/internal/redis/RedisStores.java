package dev.slidegate.internal.redis;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.RemoteStores;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreCounts;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** An application's connection to Redis, which the stores of all its policies share. */
public final class RedisStores implements RemoteStores, AutoCloseable {
  private final String prefix;
  private final long timeoutNanos;
  private final Breaker breaker;

  /** Connects, or finds that it cannot yet and goes on trying in the background. */
  public RedisStores(RedisConnectionFactory factory, String prefix, Duration timeout) {
    this.prefix = prefix;
    this.timeoutNanos = timeout.toNanos();
    BooleanSupplier running = () -> !(factory instanceof Lifecycle client) || client.isRunning();
    this.breaker = new Breaker(() -> Link.open(factory), running, new Probe(prefix, timeoutNanos));
    breaker.start();
  }

  @Override
  public Store create(Limit limit, OnStoreFailure onFailure, LocalStore local, StoreCounts counts) {
    return create(limit, onFailure, local, counts, null);
  }

  /** With a clock, the scripts take their time from it rather than from the server. */
  RemoteStore create(
      Limit limit,
      OnStoreFailure onFailure,
      LocalStore local,
      StoreCounts counts,
      @Nullable TimeSource testClock) {
    return new RedisStore(
        limit,
        new KeyNames(prefix, limit.policy(), limit.algorithm()),
        local,
        new RoundTrips(breaker, counts, timeoutNanos),
        new StoreFallback(onFailure, local, counts),
        testClock);
  }

  @Override
  public void close() {
    breaker.close();
  }
}
