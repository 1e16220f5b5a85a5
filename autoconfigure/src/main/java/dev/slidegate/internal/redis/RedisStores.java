package dev.slidegate.internal.redis;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.registry.Counts;
import dev.slidegate.internal.registry.PolicySpec;
import dev.slidegate.internal.registry.RemoteStores;
import dev.slidegate.internal.window.Store;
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
  public Store create(PolicySpec policy, MemoryStore local, Counts counts) {
    return create(policy, local, counts, null);
  }

  /** With a clock, the scripts take their time from it rather than from the server. */
  Store create(
      PolicySpec policy, MemoryStore local, Counts counts, @Nullable TimeSource testClock) {
    return new RedisStore(
        policy,
        new KeyNames(prefix, policy.name(), policy.shape().algorithm()),
        local,
        new RoundTrips(breaker, counts, timeoutNanos),
        new StoreFallback(policy.storage().onFailure(), local, counts),
        testClock);
  }

  @Override
  public void close() {
    breaker.close();
  }
}
