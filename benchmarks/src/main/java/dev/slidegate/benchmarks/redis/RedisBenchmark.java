package dev.slidegate.benchmarks.redis;

import dev.slidegate.benchmarks.harness.Callers;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Table;
import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import org.redisson.api.RedissonClient;
import org.springframework.context.ConfigurableApplicationContext;

/** Decisions a second on Redis, by 16 threads. The contenders of a row take turns. */
public final class RedisBenchmark {
  private static final int AMPLE = 1_000_000_000;
  private static final int ROUNDS = 15;

  /** Sixteen busy threads leave the JIT compiler little of two cores. */
  private static final int FIRST_WARM_UPS = 30;

  private static final int WARM_UPS = 6;

  private RedisBenchmark() {}

  public static void report() throws IOException, InterruptedException {
    try (RedisServers servers = new RedisServers();
        Callers callers = new Callers(16, Duration.ofMillis(400))) {
      int port = servers.single();
      String ample = "slidegate.policies.ample.limit=" + AMPLE + "/1s";
      RedissonClient redisson = RedisContenders.redissonClient(port);
      try (RedisClient lettuce = RedisClient.create("redis://127.0.0.1:" + port);
          ConfigurableApplicationContext single =
              RedisContenders.slidegate(
                  List.of(
                      "spring.data.redis.port=" + port,
                      ample,
                      "slidegate.policies.ahead.limit=" + AMPLE + "/1s",
                      "slidegate.policies.ahead.prefetch=10000",
                      "slidegate.policies.full.limit=1/1h"));
          ConfigurableApplicationContext cluster =
              RedisContenders.slidegate(
                  List.of(
                      "spring.data.redis.cluster.nodes=" + String.join(",", servers.cluster()),
                      ample))) {
        compare(
            callers,
            single,
            cluster,
            RedisContenders.peers(lettuce, redisson, AMPLE, Duration.ofSeconds(1)),
            RedisContenders.peers(lettuce, redisson, 1, Duration.ofHours(1)));
        RedisContenders.expectNoFallbacks(single);
        RedisContenders.expectNoFallbacks(cluster);
      } finally {
        redisson.shutdown();
      }
      RedisLatency.report(port);
    }
  }

  private static void compare(
      Callers callers,
      ConfigurableApplicationContext single,
      ConfigurableApplicationContext cluster,
      List<Predicate<String>> amplePeers,
      List<Predicate<String>> fullPeers) {
    Predicate<String> ample = RedisContenders.limiter(single, "ample");
    Predicate<String> spread = RedisContenders.limiter(cluster, "ample");
    Predicate<String> ahead = RedisContenders.limiter(single, "ahead");
    Predicate<String> full = RedisContenders.limiter(single, "full");
    Table.header(
        "Decisions a second, 16 threads",
        "Slidegate",
        "Bucket4j on Lettuce",
        "The same, batching",
        "Redisson",
        "Against the fastest");
    List<Rounds> many =
        measure(callers, FIRST_WARM_UPS, 1000, true, amplePeers, List.of(ample, spread));
    print("1,000 keys", many, 3);
    List<Rounds> hot = measure(callers, WARM_UPS, 1, true, amplePeers, List.of(ample, ahead));
    print("one hot key", hot, 3);
    print("one hot key, `prefetch: 10000`", hot, 4);
    print(
        "a flood on a full key", measure(callers, WARM_UPS, 1, false, fullPeers, List.of(full)), 3);

    Table.header("Decisions a second, 16 threads", "Three masters", "One server", "Ratio");
    Table.row(
        "1,000 keys",
        many.get(4).median(),
        many.get(3).median(),
        many.get(4).against(many.get(3)).asRatio());
  }

  /** The rounds of the three peers, and then of Slidegate's limiters. */
  private static List<Rounds> measure(
      Callers callers,
      int warmUps,
      int keyCount,
      boolean admit,
      List<Predicate<String>> peers,
      List<Predicate<String>> own) {
    Keys keys = new Keys(keyCount);
    List<DoubleSupplier> contenders = new ArrayList<>();
    for (List<Predicate<String>> limiters : List.of(peers, own)) {
      for (Predicate<String> limiter : limiters) {
        keys.touch(limiter);
        contenders.add(
            () -> callers.perSecond(() -> Outcome.expect(admit, limiter.test(keys.random()))));
      }
    }
    return Rounds.inTurns(warmUps, ROUNDS, contenders);
  }

  private static void print(String row, List<Rounds> all, int ownIndex) {
    Rounds own = all.get(ownIndex);
    Rounds fastest =
        all.subList(0, 3).stream().max(Comparator.comparingDouble(Rounds::median)).orElseThrow();
    Table.row(
        row,
        own.median(),
        all.get(0).median(),
        all.get(1).median(),
        all.get(2).median(),
        own.against(fastest).asRatio());
  }
}
