package dev.slidegate.internal.redis;

import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.Link;
import dev.slidegate.internal.fleet.Operation;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.time.WallClock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Redis, through the application's connection factory. It keeps what outlives a link. */
public final class RedisBackend implements Backend {
  private static final System.Logger LOG = System.getLogger(RedisBackend.class.getName());

  private final RedisConnectionFactory factory;
  private final String prefix;
  private final Duration lease;
  private final Map<Algorithm, Map<String, KeyNames>> names = new EnumMap<>(Algorithm.class);
  private final AtomicBoolean askedOfEviction = new AtomicBoolean();
  private volatile boolean hasLastingKeys;

  /** How far the server's clock is ahead of {@link System#nanoTime}, give or take a round trip. */
  private volatile long offsetNanos = WallClock.systemEpochNanos() - System.nanoTime();

  public RedisBackend(RedisConnectionFactory factory, String prefix, Duration lease) {
    this.factory = factory;
    this.prefix = prefix;
    this.lease = lease;
    Stream.of(Algorithm.values())
        .forEach(algorithm -> names.put(algorithm, new ConcurrentHashMap<>()));
  }

  @Override
  public StoreKind kind() {
    return StoreKind.REDIS;
  }

  @Override
  public Link connect() {
    return new RedisLink(
        this, prefix, Client.open(factory, Servers.absentKey(KeyNames.own(prefix))));
  }

  @Override
  public boolean rejectsForGood(Throwable failure) {
    return RedisErrors.isForGood(failure);
  }

  @Override
  public boolean isRunning() {
    return !(factory instanceof Lifecycle client) || client.isRunning();
  }

  @Override
  public Duration lease() {
    return lease;
  }

  KeyNames names(Operation operation) {
    return names(operation.policy(), operation.limit().algorithm());
  }

  KeyNames names(String policy, Algorithm algorithm) {
    return Objects.requireNonNull(names.get(algorithm))
        .computeIfAbsent(policy, unused -> new KeyNames(prefix, policy, algorithm));
  }

  /** About what a script will read, since the epoch. */
  long estimateNanos() {
    return System.nanoTime() + offsetNanos;
  }

  void heard(long serverMicros) {
    offsetNanos = serverMicros * 1000 - System.nanoTime();
  }

  /** Calendar counts and claims have no TTL, since a {@code volatile-*} policy would evict them. */
  void noteLastingKey() {
    if (!hasLastingKeys) {
      hasLastingKeys = true;
    }
  }

  boolean hasLastingKeys() {
    return hasLastingKeys;
  }

  void warnOfEviction(Servers servers) {
    String eviction = askedOfEviction.getAndSet(true) ? "" : servers.evictionOfAllKeys();
    if (!eviction.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Redis has maxmemory-policy "
              + eviction
              + ", so when it is full it forgets counts, overrides and pauses without a word. Set it to noeviction or a volatile-* policy.");
    }
  }
}
