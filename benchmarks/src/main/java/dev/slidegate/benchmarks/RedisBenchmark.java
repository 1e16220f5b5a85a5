package dev.slidegate.benchmarks;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.redisson.Redisson;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** Decisions on one redis-server on loopback, by 16 threads. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class RedisBenchmark {
  /** Sixteen busy threads leave the JIT compiler little of two cores. */
  private static final int WARM_UP_SECONDS = 18;

  @Param("slidegate")
  public String library;

  @Param("true")
  public boolean admit;

  @Param("1")
  public int keyCount;

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private Keys keys;
  private Predicate<String> limiter;
  private DoubleSupplier fallbacks = () -> 0;

  @Setup
  public void setUp() throws IOException, InterruptedException {
    int port = Processes.freePort();
    Process server = Processes.redis(port);
    resources.push(server::destroy);
    int count = admit ? 1_000_000_000 : 1;
    Duration window = admit ? Duration.ofSeconds(1) : Duration.ofHours(1);
    limiter =
        switch (library) {
          case "slidegate" -> slidegate(port, count, window);
          case "bucket4j" -> bucket4j(port, count, window, Optimization.NONE_OPTIMIZED);
          case "bucket4j-batching" -> bucket4j(port, count, window, Optimizations.batching());
          default -> redisson(port, count, window);
        };
    keys = new Keys(keyCount);
    keys.touch(limiter);
  }

  /** A long timeout keeps a cold JVM's pauses from being decided locally, and so faster. */
  private Predicate<String> slidegate(int port, int count, Duration window) {
    ConfigurableApplicationContext context =
        Boot.start(
            "slidegate",
            WebApplicationType.NONE,
            List.of(
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + port,
                "slidegate.store=redis",
                "slidegate.redis.prefix=benchmark",
                "slidegate.redis.timeout=5s",
                "slidegate.policies.p.limit=" + count + "/" + window));
    resources.push(context);
    fallbacks =
        context.getBean(MeterRegistry.class).get("slidegate.store.fallbacks").functionCounter()
            ::count;
    RateLimiter shared = context.getBean(WindowRegistry.class).limiter("p");
    return key -> shared.tryAcquire(key).allowed();
  }

  private Predicate<String> bucket4j(
      int port, int count, Duration window, Optimization optimization) {
    RedisClient client = RedisClient.create("redis://127.0.0.1:" + port);
    resources.push(client);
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
                    .build(key.getBytes(StandardCharsets.UTF_8), () -> configuration));
    return key -> buckets.apply(key).tryConsume(1);
  }

  private Predicate<String> redisson(int port, int count, Duration window) {
    Config config = new Config();
    config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
    RedissonClient client = Redisson.create(config);
    resources.push(client::shutdown);
    var limiters =
        Contender.inMap(
            key -> {
              RRateLimiter created = client.getRateLimiter(key);
              created.trySetRate(RateType.OVERALL, count, window);
              return created;
            });
    return key -> limiters.apply(key).tryAcquire();
  }

  @TearDown
  public void tearDown() throws Exception {
    try {
      Jmh.expect(admit, decide());
      if (fallbacks.getAsDouble() > 0) {
        throw new IllegalStateException("Some decisions were not made by Redis");
      }
    } finally {
      for (AutoCloseable resource : resources) {
        resource.close();
      }
    }
  }

  @Benchmark
  public boolean decide() {
    return limiter.test(keys.random());
  }

  static void report() {
    Table.header(
        "Decisions a second, 16 threads",
        "Slidegate",
        "Bucket4j on Lettuce",
        "The same, batching",
        "Redisson",
        "Against the fastest");
    print("1,000 keys", true, 1000);
    print("one hot key", true, 1);
    print("a flood on a full key", false, 1);
  }

  private static void print(String cell, boolean admit, int keys) {
    double[] speeds =
        Stream.of("slidegate", "bucket4j", "bucket4j-batching", "redisson")
            .mapToDouble(
                library ->
                    Jmh.callsPerSecond(
                        RedisBenchmark.class,
                        16,
                        WARM_UP_SECONDS,
                        "library",
                        library,
                        "admit",
                        admit,
                        "keyCount",
                        keys))
            .toArray();
    Table.row(
        cell,
        speeds[0],
        speeds[1],
        speeds[2],
        speeds[3],
        Table.ratio(speeds[0] / Math.max(speeds[1], Math.max(speeds[2], speeds[3]))));
  }
}
