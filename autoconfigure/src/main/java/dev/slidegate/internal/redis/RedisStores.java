package dev.slidegate.internal.redis;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.script.KeyNames;
import dev.slidegate.internal.redis.script.Requests;
import dev.slidegate.internal.redis.script.ScriptClock;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.RemoteSettings;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.RemoteStores;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.time.Daemons;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** An application's connection to Redis, which the stores of all its policies share. */
public final class RedisStores implements RemoteStores, AutoCloseable {
  private final String prefix;
  private final Duration lease;
  private final Connection connection;
  private final ScriptClock serverClock = new ScriptClock();
  private final ScheduledExecutorService thread =
      new ScheduledThreadPoolExecutor(
          1, Daemons.named("redis-upkeep"), new ThreadPoolExecutor.DiscardPolicy());

  /** Connects, or finds that it cannot yet and goes on trying in the background. */
  public RedisStores(RedisConnectionFactory factory, String prefix, Duration timeout) {
    this(factory, prefix, timeout, Leases.LENGTH);
  }

  RedisStores(RedisConnectionFactory factory, String prefix, Duration timeout, Duration lease) {
    this.prefix = prefix;
    this.lease = lease;
    this.connection =
        new Connection(
            factory,
            timeout,
            KeyNames.own(prefix),
            hashTag -> Requests.trial(prefix, serverClock, hashTag));
  }

  @Override
  public Store create(Limit limit, RemoteSettings settings, LocalStore local, StoreCounts counts) {
    return create(limit, settings, local, counts, serverClock);
  }

  /** The script takes its time from a test's clock rather than from the server. */
  RemoteStore create(
      Limit limit,
      RemoteSettings settings,
      LocalStore local,
      StoreCounts counts,
      TimeSource testClock) {
    return create(limit, settings, local, counts, serverClock.following(testClock, testClock));
  }

  RemoteStore create(
      Limit limit,
      RemoteSettings settings,
      LocalStore local,
      StoreCounts counts,
      ScriptClock clock) {
    KeyNames names = new KeyNames(prefix, limit.policy(), limit.algorithm());
    Requests requests = new Requests(names, limit, clock, lease);
    RoundTrips redis = new RoundTrips(limit.policy(), connection, counts);
    Wiring wiring = new Wiring(connection, redis, requests, names, clock, thread);
    Leases leases = new Leases(wiring, lease);
    return new RedisStore(
        limit.policy(),
        wiring,
        local,
        leases,
        new StoreFallback(settings.onFailure(), local, counts, leases, wiring),
        settings.prefetch());
  }

  /** For other state than counts that instances share. */
  public Connection connection() {
    return connection;
  }

  @Override
  public void close() {
    thread.shutdownNow();
    connection.close();
  }
}
