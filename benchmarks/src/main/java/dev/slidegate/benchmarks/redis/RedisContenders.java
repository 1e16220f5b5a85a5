package dev.slidegate.benchmarks.redis;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.benchmarks.harness.Boot;
import dev.slidegate.benchmarks.harness.Contender;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.redisson.Redisson;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** Slidegate and its peers on Redis. */
final class RedisContenders {
  private RedisContenders() {}

  /** With a long timeout, no call is decided locally, and so faster. */
  static ConfigurableApplicationContext slidegate(List<String> properties, Class<?>... beans) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "spring.data.redis.host=127.0.0.1",
                "slidegate.store=redis",
                "slidegate.redis.prefix=benchmark",
                "slidegate.redis.timeout=5s"));
    all.addAll(properties);
    return Boot.start("slidegate", WebApplicationType.NONE, all, beans);
  }

  static Predicate<String> limiter(ConfigurableApplicationContext slidegate, String policy) {
    RateLimiter limiter = slidegate.getBean(WindowRegistry.class).limiter(policy);
    return key -> limiter.tryAcquire(key).allowed();
  }

  static void expectNoFallbacks(ConfigurableApplicationContext slidegate) {
    MeterRegistry meters = slidegate.getBean(MeterRegistry.class);
    if (meters.get("slidegate.store.fallbacks").functionCounters().stream()
        .anyMatch(fallbacks -> fallbacks.count() > 0)) {
      throw new IllegalStateException("Some decisions were not made by Redis");
    }
  }

  /** Bucket4j, Bucket4j with its batching, and Redisson, each on keys of its own. */
  static List<Predicate<String>> peers(
      RedisClient lettuce, RedissonClient redisson, int count, Duration window) {
    return List.of(
        bucket4j(lettuce, "plain", count, window, Optimization.NONE_OPTIMIZED),
        bucket4j(lettuce, "batching", count, window, Optimizations.batching()),
        redisson(redisson, count, window));
  }

  static RedissonClient redissonClient(int port) {
    Config config = new Config();
    config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
    return Redisson.create(config);
  }

  private static Predicate<String> bucket4j(
      RedisClient client, String name, int count, Duration window, Optimization optimization) {
    var manager =
        Bucket4jLettuce.casBasedBuilder(client)
            .expirationAfterWrite(
                ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(
                    Duration.ofSeconds(10)))
            .build();
    BucketConfiguration configuration =
        BucketConfiguration.builder()
            .addLimit(limit -> limit.capacity(count).refillGreedy(count, window))
            .build();
    var buckets =
        Contender.inMap(
            key ->
                manager
                    .builder()
                    .withOptimization(optimization)
                    .build(
                        (name + count + ":" + key).getBytes(StandardCharsets.UTF_8),
                        () -> configuration));
    return key -> buckets.apply(key).tryConsume(1);
  }

  private static Predicate<String> redisson(RedissonClient client, int count, Duration window) {
    var limiters =
        Contender.inMap(
            key -> {
              RRateLimiter created = client.getRateLimiter("redisson" + count + ":" + key);
              created.trySetRate(RateType.OVERALL, count, window);
              return created;
            });
    return key -> limiters.apply(key).tryAcquire();
  }
}
