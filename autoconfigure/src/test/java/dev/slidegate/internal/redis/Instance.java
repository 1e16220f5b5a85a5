package dev.slidegate.internal.redis;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.registry.Counts;
import dev.slidegate.internal.registry.Limiter;
import dev.slidegate.internal.registry.Mode;
import dev.slidegate.internal.registry.OnStoreFailure;
import dev.slidegate.internal.registry.PolicySpec;
import dev.slidegate.internal.registry.PolicySpec.Patience;
import dev.slidegate.internal.registry.PolicySpec.Storage;
import dev.slidegate.internal.registry.Registry;
import dev.slidegate.internal.registry.StoreKind;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.internal.window.Algorithm;
import dev.slidegate.internal.window.Shape;
import dev.slidegate.internal.window.Store;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
  private final List<Registry> registries = new ArrayList<>();

  Instance(RedisServer server, String prefix) {
    this(Client.LETTUCE, server.configuration(), prefix);
  }

  Instance(Client client, RedisConfiguration configuration, String prefix) {
    this(client, configuration, prefix, Duration.ofSeconds(30));
  }

  Instance(Client client, RedisConfiguration configuration, String prefix, Duration timeout) {
    RedisConnectionFactory factory;
    if (client == Client.LETTUCE) {
      LettuceConnectionFactory lettuce = new LettuceConnectionFactory(configuration);
      lettuce.start();
      factory = lettuce;
      disconnect = lettuce::destroy;
    } else {
      JedisConnectionFactory jedis =
          configuration instanceof RedisClusterConfiguration cluster
              ? new JedisConnectionFactory(cluster)
              : new JedisConnectionFactory((RedisStandaloneConfiguration) configuration);
      jedis.afterPropertiesSet();
      factory = jedis;
      disconnect = jedis::destroy;
    }
    stores = new RedisStores(factory, prefix, timeout);
  }

  /** Its scripts follow the rig's clock. */
  Rig rig() {
    ManualTimeSource time = new ManualTimeSource();
    return new Rig(
        time,
        StoreKind.REDIS,
        (policy, local, counts) -> stores.create(policy, local, counts, time));
  }

  /** On the server's clock. */
  Limiter limiter(String policy, Algorithm algorithm, String limit) {
    Registry registry = new Registry(Clocks.system(), stores, true);
    registries.add(registry);
    return registry.add(spec(policy, Shape.of(algorithm), limit), new PlainKeys());
  }

  /** A store that remembers nothing yet. */
  Store store(PolicySpec spec, TimeSource time) {
    return stores.create(spec, new MemoryStore(spec.name(), 10, time), new Counts(), time);
  }

  /** It denies when Redis fails, so no test can pass on the local table by mistake. */
  static PolicySpec spec(String policy, Shape shape, String limit) {
    Storage storage = new Storage(StoreKind.REDIS, 10_000, OnStoreFailure.DENY);
    return new PolicySpec(
        policy,
        shape,
        shape.limit(policy, limit),
        Map.of(),
        Mode.ENFORCE,
        Patience.DEFAULT,
        storage);
  }

  @Override
  public void close() {
    registries.forEach(Registry::close);
    stores.close();
    disconnect.run();
  }
}
