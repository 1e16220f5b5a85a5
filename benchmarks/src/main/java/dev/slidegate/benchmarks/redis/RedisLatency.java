package dev.slidegate.benchmarks.redis;

import dev.slidegate.RateLimited;
import dev.slidegate.benchmarks.harness.Callers;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.SlowNetwork;
import dev.slidegate.benchmarks.harness.Table;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.DoubleSupplier;
import org.springframework.context.ConfigurableApplicationContext;

/** How long a decision takes when Redis is 20 ms away, against a PING on the same way. */
final class RedisLatency {
  private static final Duration ROUND = Duration.ofMillis(400);

  private RedisLatency() {}

  static class Service {
    @RateLimited(value = "first", key = "#user")
    public void underOne(String user) {}

    @RateLimited(value = "first", key = "#user")
    @RateLimited(value = "second", key = "#user")
    @RateLimited(value = "third", key = "global")
    public void underThree(String user) {}
  }

  static void report(int port) throws IOException {
    try (SlowNetwork network = new SlowNetwork(port, Duration.ofMillis(20));
        Callers one = new Callers(1, ROUND);
        Callers many = new Callers(32, ROUND);
        RedisClient client = RedisClient.create("redis://127.0.0.1:" + network.port());
        ConfigurableApplicationContext slidegate =
            RedisContenders.slidegate(
                List.of(
                    "spring.data.redis.port=" + network.port(),
                    "slidegate.policies.first.limit=1000000/1s",
                    "slidegate.policies.second.limit=1000000/1m",
                    "slidegate.policies.third.limit=1000000/1s"),
                Service.class)) {
      RedisCommands<String, String> redis = client.connect().sync();
      Service service = slidegate.getBean(Service.class);
      Keys keys = new Keys(1000);
      List<Rounds> millis =
          Rounds.inTurns(
              2,
              9,
              List.of(
                  medianMillis(one, redis::ping),
                  medianMillis(many, () -> service.underOne(keys.random())),
                  medianMillis(many, () -> service.underThree(keys.random()))));
      RedisContenders.expectNoFallbacks(slidegate);
      Table.header("20 ms to Redis, 32 callers", "Median decision, ms", "PING, ms", "Round trips");
      print("one policy", millis.get(1), millis.get(0));
      print("three policies", millis.get(2), millis.get(0));
    }
  }

  private static DoubleSupplier medianMillis(Callers callers, Runnable call) {
    return () -> {
      Queue<Long> nanos = new ConcurrentLinkedQueue<>();
      callers.perSecond(
          () -> {
            long startNanos = System.nanoTime();
            call.run();
            nanos.add(System.nanoTime() - startNanos);
          });
      return nanos.stream().sorted().toList().get(nanos.size() / 2) / 1e6;
    };
  }

  private static void print(String row, Rounds decision, Rounds ping) {
    Table.row(row, decision.median(), ping.median(), decision.against(ping).asRatio());
  }
}
