package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.StoreDecision;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Both stores are given the same random timeline, and must give the same decisions. */
@ExtendWith(NeedsRedis.class)
class SameAsMemoryTest {
  private static final int SEEDS = Integer.getInteger("redis.seeds", 10);
  private static final List<Long> WINDOW_MILLIS =
      List.of(1L, 7L, 1000L, 60_000L, 366 * 86_400_000L);

  private static RedisServer server;
  private static Instance instance;

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    instance = new Instance(server, "same");
  }

  @AfterAll
  static void stop() {
    instance.close();
    server.close();
  }

  @ParameterizedTest
  @EnumSource
  void withCostsTiersRefundsChargesAndResets(Algorithm algorithm) {
    int refusals = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed * 7919L);
      ManualTimeSource time = new ManualTimeSource();
      time.advance(Duration.ofDays(20_000));
      AlgorithmSettings counting =
          new AlgorithmSettings(algorithm, 1 + random.nextInt(20), Burst.DEFAULT);
      CallKind kind = seed % 2 == 0 ? CallKind.INSTANT : CallKind.OPEN;
      long millis = WINDOW_MILLIS.get(seed % WINDOW_MILLIS.size());
      PolicySettings spec =
          Instance.spec("seed-" + seed, counting, rates(random, algorithm, millis));
      List<Limit> tiers =
          List.of(spec.limit(), counting.limit(spec.name(), rates(random, algorithm, millis)));
      MemoryStore memory = new MemoryStore(spec.name(), 10, MemoryAccount.UNBOUNDED, time);
      List<Runnable> refunds = new ArrayList<>();
      for (int step = 0; step < 150; step++) {
        // A new store each time, so that every answer is the script's and none is remembered.
        BlockingStore redis = instance.store(spec, time);
        Limit limit = tiers.get(random.nextInt(5) / 4);
        String where = "seed %d, step %d, %s".formatted(seed, step, limit);
        long spanMicros = millis * 1000 / List.of(1, 10, 10, 100, 100, 1000).get(random.nextInt(6));
        time.advance(
            Duration.ofNanos(random.nextInt(4) == 0 ? 0 : 1000 * random.nextLong(spanMicros + 1)));
        long cost =
            1 + random.nextLong(random.nextBoolean() ? limit.capacity() : 1 + limit.capacity() / 8);
        long ahead = random.nextLong(3 * limit.capacity());

        assertThat(micros(redis.probe("k", limit, 0, 0)))
            .as(where)
            .isEqualTo(micros(memory.probe("k", limit, 0, 0)));
        assertThat(redis.probe("k", limit, ahead + 1, cost).retryAfterNanos())
            .as(where)
            .isCloseTo(memory.probe("k", limit, ahead + 1, cost).retryAfterNanos(), within(2000L));
        StoreDecision expected = memory.takeRates("k", limit, cost, kind, 0);
        StoreDecision actual = redis.take("k", limit, cost, kind, 0);
        assertThat(micros(actual)).as(where).isEqualTo(micros(expected));

        if (expected.allowed()) {
          assertThat(actual.tookPermits()).isEqualTo(expected.tookPermits());
          refunds.add(() -> List.of(actual, expected).forEach(taken -> taken.giveBack(cost)));
        } else {
          refusals++;
        }
        if (!refunds.isEmpty() && random.nextInt(4) == 0) {
          refunds.remove(Math.max(0, refunds.size() - 1 - random.nextInt(6))).run();
        }
        if (random.nextInt(25) == 0) {
          memory.charge("k", limit, 2 * cost);
          redis.charge("k", limit, 2 * cost);
        }
        if (random.nextInt(60) == 0) {
          memory.reset("k");
          redis.reset("k");
        }
      }
    }
    assertThat(refusals).isBetween(10 * SEEDS, 140 * SEEDS);
  }

  @ParameterizedTest
  @EnumSource(names = {"TOKEN_BUCKET", "LEAKY_BUCKET"})
  void whenLateWaitersCatchUp(Algorithm algorithm) {
    Random random = new Random(1);
    ManualTimeSource time = new ManualTimeSource();
    PolicySettings spec = Instance.spec("late", AlgorithmSettings.of(algorithm), "4/20ms");
    MemoryStore memory = new MemoryStore("late", 10, MemoryAccount.UNBOUNDED, time);
    for (int step = 0; step < 200; step++) {
      time.advance(Duration.ofNanos(1000L * random.nextInt(12_000)));
      long lateNanos = 1000L * random.nextInt(10_000);
      long cost = 1L + random.nextInt(3);
      assertThat(
              micros(
                  instance
                      .store(spec, time)
                      .take("k", spec.limit(), cost, CallKind.INSTANT, lateNanos)))
          .as("step %d", step)
          .isEqualTo(
              micros(memory.takeRates("k", spec.limit(), cost, CallKind.INSTANT, lateNanos)));
    }
  }

  private static String rates(Random random, Algorithm algorithm, long millis) {
    String first =
        (1 + random.nextLong(random.nextBoolean() ? 40 : Rate.MAX_COUNT)) + "/" + millis + "ms";
    boolean alone = algorithm == Algorithm.LEAKY_BUCKET || millis > 60_000 || random.nextBoolean();
    return alone ? first : first + ", " + (1 + random.nextInt(90)) + "/" + 3 * millis + "ms";
  }

  /** Everything a decision says, with times rounded up to the microsecond. */
  private static List<Object> micros(StoreDecision decision) {
    List<Object> all =
        new ArrayList<>(
            Arrays.asList(decision.reason(), (decision.retryAfterNanos() + 999) / 1000));
    for (int rate = 0; rate < decision.appliedLimit().rateCount(); rate++) {
      all.add(decision.remaining(rate));
      all.add((decision.resetNanos(rate) + 999) / 1000);
    }
    return all;
  }
}
