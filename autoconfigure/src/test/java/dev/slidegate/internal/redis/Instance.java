package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.table.LocalState;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Relay;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * One application's connection to Redis without Spring Boot, by default too patient to fall back.
 */
final class Instance implements AutoCloseable {
  enum Client {
    LETTUCE,
    JEDIS
  }

  final Connection connection;
  private final Runnable disconnect;
  private final List<Fleet> fleets = new ArrayList<>();
  private final List<Registry> registries = new ArrayList<>();

  Instance(RedisServer server, String prefix) {
    this(Client.LETTUCE, server.configuration(), prefix);
  }

  Instance(Relay relay, String prefix, Duration timeout) {
    this(
        Client.LETTUCE,
        new RedisStandaloneConfiguration(RedisServer.HOST, relay.port()),
        prefix,
        timeout);
  }

  Instance(Client client, RedisConfiguration configuration, String prefix) {
    this(client, configuration, prefix, Duration.ofSeconds(30));
  }

  Instance(Client client, RedisConfiguration configuration, String prefix, Duration timeout) {
    this(factory(client, configuration), prefix, timeout, Backend.LEASE);
  }

  /** Starts the factory, and destroys it in the end. */
  Instance(RedisConnectionFactory factory, String prefix, Duration timeout, Duration lease) {
    if (factory instanceof LettuceConnectionFactory lettuce) {
      lettuce.start();
      disconnect = lettuce::destroy;
    } else {
      JedisConnectionFactory jedis = (JedisConnectionFactory) factory;
      jedis.afterPropertiesSet();
      disconnect = jedis::destroy;
    }
    try {
      connection = new Connection(new RedisBackend(factory, prefix, lease), timeout);
    } catch (RuntimeException e) {
      disconnect.run();
      throw e;
    }
  }

  static RedisConnectionFactory factory(Client client, RedisConfiguration configuration) {
    if (client == Client.LETTUCE) {
      return new LettuceConnectionFactory(configuration);
    }
    return configuration instanceof RedisClusterConfiguration cluster
        ? new JedisConnectionFactory(cluster)
        : new JedisConnectionFactory((RedisStandaloneConfiguration) configuration);
  }

  /** As in an application, where overrides, pauses and fleet changes are shared too. */
  Limiter sharing(String policy, String limit) {
    return add(
        Rig.registry(Clocks.system(), sharedTables(), MemoryBudget.defaultBytes()),
        policy,
        Algorithm.SLIDING_WINDOW,
        limit,
        OnStoreFailure.DENY);
  }

  /** What one limiter of a policy overrides and pauses reaches another. */
  void assertChangesAreShared() {
    Limiter one = sharing("shared", "1/1h");
    Limiter other = sharing("shared", "1/1h");
    one.override("k", "3/1h", null);
    one.pause("paused", Duration.ofHours(1));
    RedisServer.soon()
        .until(() -> other.usage("paused").closedUntil() != null && other.peek("k").limit() == 3);
    assertThat(Rig.admitted(other, 5)).isEqualTo(3);
    one.reset("k");
  }

  /** Its scripts follow a clock that other instances may share. */
  Limiter limiter(
      ManualTimeSource time,
      String policy,
      Algorithm algorithm,
      String limit,
      OnStoreFailure onFailure) {
    return add(
        Rig.registry(time, ownTables(new StoreClock(time, time)), MemoryBudget.defaultBytes()),
        policy,
        algorithm,
        limit,
        onFailure);
  }

  Limiter limiter(String policy, Algorithm algorithm, String limit, OnStoreFailure onFailure) {
    return add(
        Rig.registry(Clocks.system(), ownTables(StoreClock.OWN), MemoryBudget.defaultBytes()),
        policy,
        algorithm,
        limit,
        onFailure);
  }

  private Limiter add(
      Registry registry,
      String policy,
      Algorithm algorithm,
      String limit,
      OnStoreFailure onFailure) {
    registries.add(registry);
    return registry.add(
        spec(policy, AlgorithmSettings.of(algorithm), limit, onFailure), unused -> new PlainKeys());
  }

  /** Its scripts follow the rig's clock. */
  Rig rig() {
    ManualTimeSource time = new ManualTimeSource();
    return new Rig(time, StoreKind.REDIS, ownTables(new StoreClock(time, time)));
  }

  /** On the server's clock. */
  Limiter limiter(String policy, Algorithm algorithm, String limit) {
    return limiter(policy, algorithm, limit, OnStoreFailure.DENY);
  }

  Fleets sharedTables() {
    return (kind, policy, time) -> Fleet.join(connection, StoreClock.OWN, time);
  }

  /** Nothing but decisions goes to Redis. */
  Fleets ownTables(StoreClock clock) {
    return (kind, policy, time) -> new Fleet(connection, clock, new LocalState(time));
  }

  Fleet fleet(StoreClock clock) {
    Fleet fleet = new Fleet(connection, clock, new LocalState(clock.local()));
    fleets.add(fleet);
    return fleet;
  }

  /** A store that remembers nothing yet. */
  BlockingStore store(PolicySettings spec, TimeSource time) {
    MemoryStore local = new MemoryStore(spec.name(), 10, MemoryAccount.UNBOUNDED, time);
    return new BlockingStore(
        fleet(new StoreClock(time, time))
            .store(spec.limit(), spec.storage(), local, new StoreCounts()));
  }

  /** It denies when Redis fails, so no test can pass on the local table by mistake. */
  static PolicySettings spec(String policy, AlgorithmSettings counting, String limit) {
    return spec(policy, counting, limit, OnStoreFailure.DENY);
  }

  private static PolicySettings spec(
      String policy, AlgorithmSettings counting, String limit, OnStoreFailure onFailure) {
    Storage storage = new Storage(StoreKind.REDIS, 10_000, onFailure, 0);
    return new PolicySettings(
        policy,
        counting,
        counting.limit(policy, limit),
        Tiers.NONE,
        Mode.ENFORCE,
        WaitSettings.DEFAULT,
        storage,
        PerKeySettings.DEFAULT);
  }

  @Override
  public void close() {
    registries.forEach(Registry::close);
    fleets.forEach(Fleet::close);
    connection.close();
    disconnect.run();
  }
}
