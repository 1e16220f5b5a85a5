package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.PolicySettings.Storage;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.redis.shared.RedisStates;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreKind;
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

  final RedisStores stores;
  private final Runnable disconnect;
  private final List<RedisStates> states = new ArrayList<>();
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
    this(factory(client, configuration), prefix, timeout, Leases.LENGTH);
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
    stores = new RedisStores(factory, prefix, timeout, lease);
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
  Limiter sharing(String prefix, String policy, String limit) {
    RedisStates shared = new RedisStates(stores.connection(), prefix, true);
    states.add(shared);
    return add(
        Rig.registry(Clocks.system(), stores, shared, event -> {}, MemoryBudget.defaultBytes()),
        policy,
        Algorithm.SLIDING_WINDOW,
        limit,
        OnStoreFailure.DENY);
  }

  /** What one limiter of a policy overrides and pauses reaches another. */
  void assertChangesAreShared(String prefix) {
    Limiter one = sharing(prefix, "shared", "1/1h");
    Limiter other = sharing(prefix, "shared", "1/1h");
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
        Rig.registry(
            time,
            (configured, settings, local, counts) ->
                stores.create(configured, settings, local, counts, time),
            MemoryBudget.defaultBytes()),
        policy,
        algorithm,
        limit,
        onFailure);
  }

  Limiter limiter(String policy, Algorithm algorithm, String limit, OnStoreFailure onFailure) {
    return add(
        Rig.registry(Clocks.system(), stores, MemoryBudget.defaultBytes()),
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
    return new Rig(
        time,
        StoreKind.REDIS,
        (limit, settings, local, counts) -> stores.create(limit, settings, local, counts, time));
  }

  /** On the server's clock. */
  Limiter limiter(String policy, Algorithm algorithm, String limit) {
    return limiter(policy, algorithm, limit, OnStoreFailure.DENY);
  }

  /** The local table keeps the laws too, and would hide a script that fails. */
  static void assertNoFailures(Rig rig) {
    assertThat(rig.registry.policies().all())
        .allSatisfy(
            policy -> {
              assertThat(policy.counts().fallbacks()).isZero();
              assertThat(policy.counts().storeCalls(StoreCounts.StoreCall.ERROR).count()).isZero();
            });
  }

  /** A store that remembers nothing yet. */
  BlockingStore store(PolicySettings spec, TimeSource time) {
    MemoryStore local = new MemoryStore(spec.name(), 10, MemoryAccount.UNBOUNDED, time);
    return new BlockingStore(
        stores.create(spec.limit(), spec.storage().remote(), local, new StoreCounts(), time));
  }

  /** It denies when Redis fails, so no test can pass on the local table by mistake. */
  static PolicySettings spec(String policy, AlgorithmSettings counting, String limit) {
    return spec(policy, counting, limit, OnStoreFailure.DENY);
  }

  private static PolicySettings spec(
      String policy, AlgorithmSettings counting, String limit, OnStoreFailure onFailure) {
    Storage storage = new Storage(StoreKind.REDIS, 10_000, onFailure);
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
    states.forEach(RedisStates::close);
    stores.close();
    disconnect.run();
  }
}
