package dev.slidegate.internal.redis;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.support.App;
import dev.slidegate.support.Ledger;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Permits that are taken in advance keep the limit's promise. */
@ExtendWith(NeedsRedis.class)
class PrefetchTest {
  private static final int SEEDS = Integer.getInteger("redis.seeds", 3);

  private static RedisServer server;
  private static Instance instance;

  private final ManualTimeSource time = new ManualTimeSource();

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    instance = new Instance(server, "app");
  }

  @AfterAll
  static void stop() {
    instance.close();
    server.close();
  }

  /** One instance's store. Its own clock is off by some time, and stands still once it has died. */
  private final class Node {
    final StoreCounts counts = new StoreCounts();
    final BlockingStore store;
    final Limit limit;
    volatile Long diedNanos;

    Node(Limit limit, int prefetch, long skewNanos) {
      this(instance, OnStoreFailure.DENY, limit, prefetch, skewNanos);
    }

    Node(Instance instance, OnStoreFailure onFailure, Limit limit, int prefetch, long skewNanos) {
      TimeSource own = () -> (diedNanos != null ? diedNanos : time.nanos()) + skewNanos;
      this.limit = limit;
      this.store =
          new BlockingStore(
              instance
                  .fleet(new StoreClock(time, own))
                  .store(
                      limit,
                      new Storage(StoreKind.REDIS, 10, onFailure, prefetch),
                      new MemoryStore(limit.policy(), 10, MemoryAccount.UNBOUNDED, time),
                      counts));
    }

    StoreDecision take(long cost) {
      return store.take("k", limit, cost, CallKind.OPEN, 0);
    }

    /** Comes after the replies to all that it has sent. */
    long used() {
      return store.usage("k", limit).join().rates().get(0).used();
    }

    long requests() {
      return counts.storeCalls(StoreCounts.StoreCall.SUCCESS).count();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void noSpanHoldsMoreThanTheLimitThoughInstancesPauseDieAndDisagreeOnTheTime(Algorithm algorithm) {
    long fromMemory = 0;
    long refused = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      Limit limit =
          AlgorithmSettings.of(algorithm)
              .limit("seed-" + seed, seed % 2 == 0 ? "120/200ms" : "150/50ms, 400/1s");
      Supplier<Node> fresh =
          () -> new Node(limit, 5 + random.nextInt(100), random.nextLong(-1L << 50, 1L << 50));
      Node[] nodes = {fresh.get(), fresh.get(), fresh.get()};
      Ledger ledger = new Ledger();
      for (int burst = 0; burst < 70; burst++) {
        // Whoever is not chosen pauses with what it holds, and perhaps with a request under way.
        int index = random.nextInt(nodes.length);
        Node node = nodes[index];
        for (int call = random.nextInt(60); call > 0; call--) {
          time.advance(
              Duration.ofNanos(1000L * random.nextInt(random.nextInt(20) == 0 ? 40_000 : 200)));
          long cost = 1L + random.nextInt(3);
          StoreDecision held = node.store.takeHere("k", limit, cost, CallKind.OPEN, 0);
          StoreDecision decision = held != null ? held : node.take(cost);
          fromMemory += held != null && held.allowed() ? 1 : 0;
          refused += decision.allowed() ? 0 : 1;
          if (decision.allowed()) {
            Ledger.Permit permit = ledger.add(time.nanos(), cost);
            assertThat(limit.rates())
                .as("seed %d, burst %d", seed, burst)
                .allMatch(rate -> ledger.inLast(rate.windowNanos(), time.nanos()) <= rate.count());
            if (random.nextInt(15) == 0) {
              decision.giveBack(cost);
              ledger.giveBack(permit);
            }
          }
        }
        if (random.nextInt(12) == 0) {
          node.diedNanos = time.nanos();
          nodes[index] = fresh.get();
        }
      }
    }
    assertThat(List.of(fromMemory, refused)).allMatch(calls -> calls > 50L * SEEDS);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void aPermitThatIsSpentLateCountsForAWholeWindowFromThen(Algorithm algorithm) {
    Limit limit = AlgorithmSettings.of(algorithm).limit("late", "100/1s");
    Node node = new Node(limit, 16, 0);
    IntStream.range(0, 8).forEach(call -> node.take(1));
    assertThat(node.used()).isEqualTo(8 + 16);

    time.advance(Duration.ofMillis(99));
    assertThat(node.store.takeHere("k", limit, 7, CallKind.INSTANT, 0).allowed()).isTrue();
    time.advance(Duration.ofMillis(1));
    assertThat(node.store.takeHere("k", limit, 1, CallKind.INSTANT, 0))
        .as("its time is up")
        .isNull();

    time.advance(Duration.ofMillis(998));
    assertThat(new Node(limit, 0, 0).take(94).allowed()).isFalse();
  }

  @Test
  void aBusyKeyNeedsFewRoundTripsAndWhatIsLeftGoesBack() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("busy", "100000/1h");
    Node node = new Node(limit, 500, 0);

    assertThat(IntStream.range(0, 5000)).allMatch(call -> node.take(1).allowed());
    assertThat(node.requests()).isLessThan(200);
    assertThat(node.used()).isBetween(5001L, 5500L);

    time.advance(Duration.ofMillis(100));
    soon().until(() -> node.used() == 5000);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void aBlockThatIsTooSmallForTheCallDoesNotTakeItsRoom(Algorithm algorithm) {
    Node node = new Node(AlgorithmSettings.of(algorithm).limit("costly", "100/500ms"), 100, 0);
    int admitted = 0;
    for (int call = 0; call < 200; call++) {
      admitted += node.take(60).allowed() ? 1 : 0;
      assertThat(node.used()).isBetween(1L, 100L);
      time.advance(Duration.ofMillis(10));
    }

    assertThat(admitted).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void aRefundIsWholeThoughBlocksAreDatedAfterItsCall(Algorithm algorithm) {
    Node node = new Node(AlgorithmSettings.of(algorithm).limit("refund", "10000/1s"), 16, 0);
    IntStream.range(0, 8).forEach(call -> node.take(1));
    assertThat(node.used()).isEqualTo(8 + 16);
    time.advance(Duration.ofMillis(60));
    IntStream.range(0, 12).forEach(call -> node.take(1));
    long before = node.used();

    node.take(9000).giveBack(9000);

    assertThat(node.used()).isEqualTo(before);
  }

  @Test
  void aKeyIsBusyFromItsEighthCall() {
    ManualTimeSource still = new ManualTimeSource();
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("eighth", "1000/1h");
    BlockingStore store =
        new BlockingStore(
            instance
                .fleet(new StoreClock(still, still))
                .store(
                    limit,
                    new Storage(StoreKind.REDIS, 10, OnStoreFailure.DENY, 100),
                    new MemoryStore("busy", 10, MemoryAccount.UNBOUNDED, still),
                    new StoreCounts()));

    assertThat(
            IntStream.range(0, 8)
                .mapToLong(
                    call -> 1000 - store.take("k", limit, 1, CallKind.INSTANT, 0).remaining()))
        .containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L + 16);
  }

  @Test
  void anOutageStartsFromTheLastBlockAndItsPermitsAreNotHandedOutAgain() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("outage", "1000/1h");
    try (Instance cutOff =
        new Instance(
            Instance.Client.LETTUCE, server.user("cut", RedisServer.RELEASED_ACL), "app")) {
      Node node = new Node(cutOff, OnStoreFailure.LOCAL, limit, 16, 0);
      Node other = new Node(limit, 0, 0);
      IntStream.range(0, 8).forEach(call -> node.take(1));
      assertThat(node.used()).isEqualTo(8 + 16);
      other.take(500);
      long requests = node.requests();
      assertThat(node.store.takeHere("k", limit, 16, CallKind.INSTANT, 0)).isNotNull();
      node.store.usage("another", limit).join();
      assertThat(node.requests()).isEqualTo(requests + 2);

      server.call("ACL SETUSER cut -eval -evalsha");
      soon()
          .until(
              () -> node.store.usage("another", limit).join() != null && !node.store.isAvailable());

      assertThat(IntStream.range(0, 1000).filter(call -> node.take(1).allowed()).count())
          .isEqualTo(1000 - 524);

      server.call("ACL SETUSER cut +eval +evalsha");
      soon()
          .until(
              () -> {
                assertThat(IntStream.range(0, 50)).noneMatch(call -> node.take(1).allowed());
                return other.used() >= 1000;
              });
    }
  }

  @Test
  void aQuietKeyAndALimitWithAMonthTakeNothingInAdvance() {
    Node quiet =
        new Node(AlgorithmSettings.of(Algorithm.SLIDING_LOG).limit("quiet", "1000/1h"), 500, 0);
    Node monthly =
        new Node(
            AlgorithmSettings.of(Algorithm.SLIDING_LOG).limit("monthly", "1000/1h, 5000/month"),
            500,
            0);
    for (int call = 0; call < 20; call++) {
      quiet.take(1);
      IntStream.range(0, 3).forEach(more -> monthly.take(1));
      time.advance(Duration.ofMillis(20));
    }

    assertThat(List.of(quiet.requests(), monthly.requests())).containsExactly(20L, 60L);
  }

  @Test
  void thePropertyTurnsItOnAndNeedsASlidingAlgorithm() {
    String policy =
        server.properties()
            + """
        spring.application.name=shop
        slidegate.store=redis
        slidegate.redis.timeout=30s
        slidegate.policies.p.limit=100000/1h
        slidegate.policies.p.prefetch=500
        """;
    try (App app = new App(policy)) {
      soon()
          .until(
              () ->
                  Rig.admitted(app.limiter("p"), 200) == 200
                      && 2 * app.meter("store.calls", "p", "outcome", "success")
                          < app.limiter("p").usage("k").rates().get(0).used());
    }
    assertThatThrownBy(() -> new App(policy + "slidegate.policies.p.algorithm=token-bucket"))
        .hasStackTraceContaining("slidegate.policies.p.prefetch");
  }
}
