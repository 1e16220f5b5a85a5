package dev.slidegate.internal.redis;

import static dev.slidegate.internal.limit.Algorithm.SLIDING_LOG;
import static dev.slidegate.internal.limit.Algorithm.SLIDING_WINDOW;
import static dev.slidegate.internal.limit.Algorithm.TOKEN_BUCKET;
import static dev.slidegate.internal.redis.RedisServer.soon;
import static dev.slidegate.support.Rig.admitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.Permit;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.redis.Instance.Client;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Race;
import dev.slidegate.support.Relay;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import redis.clients.jedis.Jedis;

/** What is particular to keeping windows on one healthy Redis. */
@ExtendWith(NeedsRedis.class)
class RedisStoreTest {
  @AutoClose private final Warnings log = new Warnings();

  private static final String SCRIPTS = "eval|evalsha";

  private static RedisServer server;
  private static Instance one;
  private static Instance other;

  private final Rig rig = one.rig();

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    one = new Instance(server, "app");
    other = new Instance(Client.JEDIS, server.configuration(), "app");
  }

  @AfterAll
  static void stop() {
    one.close();
    other.close();
    server.close();
  }

  @BeforeEach
  void empty() {
    server.call("FLUSHALL");
    server.call("CONFIG RESETSTAT");
  }

  @AfterEach
  void closeRig() {
    assertThat(rig.registry.catalogue().all())
        .as("the shared instance would go on renewing an open call's place in later tests")
        .allMatch(policy -> policy.local().openCalls().inFlight() == 0);
    rig.close();
  }

  @Test
  void aLogThatAFailedScriptLeftHalfWrittenStartsAfresh() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_LOG, "2/1m");
    limiter.tryAcquire("k");
    server.call("ZPOPMIN " + server.keys("*" + limiter.policy().name() + "*").iterator().next());

    assertThat(Rig.admitted(limiter, 3)).isEqualTo(2);
    assertThat(limiter.policy().counts().fallbacks()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aDecisionIsOneRoundTrip(Algorithm algorithm) {
    Limiter limiter =
        rig.limiter(algorithm, algorithm == Algorithm.LEAKY_BUCKET ? "9/1s" : "9/1s, 99/1m");
    IntStream.range(0, 20).forEach(key -> limiter.tryAcquire("key-" + key));

    assertThat(server.calls(SCRIPTS)).isEqualTo(20);
    assertThat(limiter.policy().counts().storeCalls(StoreCounts.StoreCall.SUCCESS).count())
        .isEqualTo(20);
    assertThat(limiter.policy().local().snapshot().queueLength()).isEqualTo(20);
  }

  @Test
  void callsOnABusyKeyShareScriptCallsAndNoneIsRefusedEarly() {
    Limiter limiter = rig.limiter(SLIDING_WINDOW, "6400/1h");

    assertThat(Race.sum(64, thread -> admitted(limiter, 100))).isEqualTo(6400);
    assertThat(server.calls(SCRIPTS)).isLessThan(6400);
    assertThat(admitted(limiter, 1)).isZero();
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 1", "101, 1000, 1", "1, 100, 12"})
  void aFloodCostsAFewCallsASecond(int lowestCost, int highestCost, int callsPerSecond) {
    Limiter limiter = rig.limiter(SLIDING_WINDOW, "100/1h");
    limiter.tryAcquire("k", 100);
    server.call("CONFIG RESETSTAT");
    Random random = new Random(1);

    for (int millis = 0; millis < 3000; millis++) {
      assertThat(limiter.tryAcquire("k", random.nextInt(lowestCost, highestCost + 1)).allowed())
          .isFalse();
      rig.advance("1ms");
    }

    assertThat(server.calls(SCRIPTS)).isBetween(3L, 3L * callsPerSecond);
  }

  @Test
  void aFloodBehindAWaiterCostsAFewCalls() {
    Limiter limiter = rig.waiting(SLIDING_WINDOW, "1/1m", "1m");
    limiter.acquire("k");
    CompletableFuture<Decision> waiter = limiter.acquireAsync("k");
    soon().until(() -> limiter.policy().waiting() == 1);

    for (int call = 0; call < 1000; call++) {
      assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.QUEUE);
    }

    assertThat(server.calls(SCRIPTS)).isLessThan(5);
    assertThat(waiter).isNotDone();
  }

  @Test
  void aRememberedRefusalCountsDownAndSparesLowerCostsAndOtherLimits() {
    Limiter limiter = rig.limiter(SLIDING_WINDOW, "5/1m");
    limiter.tryAcquire("k", 4);
    limiter.tryAcquire("k", 2);
    rig.advance("400ms");

    assertThat(limiter.tryAcquire("k", 2).retryAfter()).hasMillis(59_600);
    assertThat(server.calls(SCRIPTS)).isEqualTo(2);
    assertThat(admitted(limiter, 2)).isEqualTo(1);
    Rig.changeLimit(limiter, "6/1m");
    assertThat(admitted(limiter, 2)).isEqualTo(1);
  }

  @Test
  void anotherInstanceFollowsAResetWithinASecond() {
    PolicySettings spec = Instance.spec("p", AlgorithmSettings.of(SLIDING_WINDOW), "1/1h");
    BlockingStore here = one.store(spec, rig.time);
    BlockingStore there = other.store(spec, rig.time);
    here.take("k", spec.limit(), 1, CallKind.INSTANT, 0);
    assertThat(there.take("k", spec.limit(), 1, CallKind.INSTANT, 0).reason())
        .isEqualTo(Reason.LIMIT);

    here.reset("k");
    assertThat(there.remote().knownRefusal(StoreRequest.probe("k", spec.limit(), 0, 1)))
        .isNotNull();
    rig.advance("1s");

    assertThat(there.take("k", spec.limit(), 1, CallKind.INSTANT, 0).allowed()).isTrue();
  }

  @Test
  void callsOfOneMicrosecondFromTwoInstancesAreAllLogged() {
    PolicySettings spec = Instance.spec("p", AlgorithmSettings.of(SLIDING_LOG), "5/60s");
    List<BlockingStore> stores = List.of(one.store(spec, rig.time), other.store(spec, rig.time));

    assertThat(
            Race.sum(
                50,
                thread ->
                    stores.get(thread % 2).take("k", spec.limit(), 1, CallKind.INSTANT, 0).allowed()
                        ? 1
                        : 0))
        .isEqualTo(5);
    assertThat(
            stores
                .get(0)
                .probe("k", AlgorithmSettings.of(SLIDING_LOG).limit("p", "9/60s"), 0, 0)
                .remaining())
        .isEqualTo(4);
  }

  @Test
  void aLongLogDoesLittleWorkForAnyCostAndAfterItExpires() {
    Limiter limiter = rig.limiter(SLIDING_LOG, "70000/1d");
    admitted(limiter, 2000);
    rig.advance("1h");
    server.call("CONFIG RESETSTAT");

    assertThat(limiter.tryAcquire("k", 68_000).remaining()).isZero();
    assertThat(limiter.tryAcquire("k", 2000).retryAfter()).hasHours(23);
    assertThat(limiter.tryAcquire("k", 2001).retryAfter()).hasHours(24);
    rig.advance("1d");
    assertThat(limiter.tryAcquire("k").remaining()).isEqualTo(69_999);

    assertThat(server.calls("z\\w+")).isLessThan(120);
    assertThat(Long.parseLong(server.call("ZCARD " + onlyKey()))).isBetween(1900L, 2000L);
  }

  @Test
  void aSlidingWindowStaysOneSmallValue() {
    Limiter limiter = rig.limiter(SLIDING_WINDOW, "1000000/1m");
    for (int second = 0; second < 200; second++) {
      limiter.tryAcquire("k", 1000);
      rig.advance("1s");
    }

    assertThat(Long.parseLong(server.call("STRLEN " + onlyKey()))).isBetween(300L, 388L);
  }

  @Test
  void redisEmptiesByItself() {
    for (Algorithm algorithm : Algorithm.values()) {
      Limiter limiter = one.limiter("p", algorithm, "5/1s");
      assertThat(
              Race.sum(
                  10,
                  thread ->
                      IntStream.range(0, 100)
                          .filter(key -> limiter.tryAcquire(thread + "-" + key).allowed())
                          .count()))
          .isEqualTo(1000);
    }

    soon().until(() -> server.call("DBSIZE").equals("0"));
  }

  @Test
  void aKeyLivesAsLongAsItsLongestWindowUnderAnyLimit() {
    Limiter limiter = one.limiter("p", SLIDING_WINDOW, "5/1h");
    limiter.tryAcquire("k");
    Rig.changeLimit(limiter, "5/1ms");
    limiter.tryAcquire("k");

    assertThat(Long.parseLong(server.call("PTTL " + onlyKey()))).isBetween(3_500_000L, 3_600_200L);
  }

  @Test
  void aWindowUnderASecondLimitsOnTheServersClock() {
    Limiter limiter = one.limiter("p", TOKEN_BUCKET, "1/200ms");
    long startNanos = System.nanoTime();

    long passed = admitted(limiter, 5);

    assertThat(passed).isBetween(1L, 1 + (System.nanoTime() - startNanos) / 200_000_000);
    soon().until(() -> limiter.tryAcquire("k").allowed());
  }

  @ParameterizedTest
  @EnumSource
  void aServerClockThatStepsBackStandsStill(Algorithm algorithm) {
    PolicySettings spec = Instance.spec("p", AlgorithmSettings.of(algorithm), "1/10s");
    one.store(spec, () -> 100_000_000_000L).take("k", spec.limit(), 1, CallKind.INSTANT, 0);

    assertThat(
            one.store(spec, () -> 50_000_000_000L)
                .take("k", spec.limit(), 1, CallKind.INSTANT, 0)
                .retryAfter())
        .hasSeconds(10);
  }

  @Test
  void aRestartKeepsUsageUnderANewLimitAndStartsAfreshUnderANewAlgorithm() {
    assertThat(admitted(one.limiter("p", SLIDING_WINDOW, "2/1h"), 3)).isEqualTo(2);
    assertThat(admitted(other.limiter("p", SLIDING_WINDOW, "2/1h"), 3)).isZero();
    assertThat(admitted(other.limiter("p", SLIDING_WINDOW, "5/1h"), 9)).isEqualTo(3);
    assertThat(admitted(other.limiter("p", SLIDING_LOG, "5/1h"), 9)).isEqualTo(5);
  }

  @Test
  void aNameHoldsNoKeyAndKeepsPolicyAndKeyApart() {
    one.limiter("a:b", SLIDING_WINDOW, "1/1h").tryAcquire("secret-token");

    assertThat(onlyKey()).matches("app\\|v1\\|a:b\\|sliding-window\\|\\{[0-9a-f]{32}}");
    assertThat(one.limiter("a", SLIDING_WINDOW, "1/1h").tryAcquire("b:secret-token").allowed())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({"LETTUCE, ap", "LETTUCE, a*", "LETTUCE, [a]p?", "JEDIS, \\app", "JEDIS, app|v1|p"})
  void resetAllScansForItsOwnKeysOnly(Client client, String prefix) {
    one.limiter("p", SLIDING_WINDOW, "1/1h").tryAcquire("k");
    String neighbour = onlyKey();
    try (Instance instance = new Instance(client, server.configuration(), prefix)) {
      Limiter limiter = instance.limiter("p", SLIDING_WINDOW, "1/1h");
      Race.sum(
          12,
          thread ->
              IntStream.range(0, 50)
                  .filter(key -> limiter.tryAcquire(thread + "-" + key).allowed())
                  .count());
      server.call("CONFIG RESETSTAT");

      limiter.policy().store().resetAll();

      assertThat(server.calls("scan")).isGreaterThan(1);
      assertThat(server.calls("keys|flushdb|flushall")).isZero();
      assertThat(server.keys("*").stream().filter(key -> !key.contains("||")))
          .containsExactly(neighbour);
      one.limiter("p", SLIDING_WINDOW, "1/1h").policy().store().resetAll();
    }
  }

  @Test
  void lostScriptsAreSentAgainByBothClients() {
    for (Instance instance : List.of(one, other)) {
      Limiter limiter = instance.limiter("p", SLIDING_WINDOW, "2/1h");
      limiter.reset("k");
      limiter.tryAcquire("k");
      server.call("SCRIPT FLUSH");

      assertThat(limiter.tryAcquire("k").allowed()).isTrue();
      assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.LIMIT);
    }
    new Instance(server, "app").close(); // Loads every script, for the tests that count calls.
  }

  @Test
  void anInterruptedCallerIsStillCountedInRedis() {
    Limiter limiter = one.limiter("p", SLIDING_WINDOW, "1/1h");
    Thread.currentThread().interrupt();

    Decision decision = limiter.tryAcquire("k");

    assertThat(Thread.interrupted()).isTrue();
    assertThat(decision.allowed()).isTrue();
    assertThat(admitted(other.limiter("p", SLIDING_WINDOW, "1/1h"), 1)).isZero();
  }

  @Test
  void aRefundWhoseReplyIsLostFreesOnePermit() {
    try (Relay proxy = new Relay(server.port);
        Instance instance =
            new Instance(
                Client.LETTUCE,
                new RedisStandaloneConfiguration(RedisServer.HOST, proxy.port()),
                "app")) {
      PolicySettings spec = Instance.spec("p", AlgorithmSettings.of(SLIDING_WINDOW), "3/1h");
      BlockingStore store = instance.store(spec, rig.time);
      store.take("k", spec.limit(), 2, CallKind.INSTANT, 0);
      StoreDecision taken = store.take("k", spec.limit(), 1, CallKind.INSTANT, 0);

      proxy.dropNextReply();
      taken.giveBack(1);

      soon().until(() -> store.probe("k", spec.limit(), 0, 1).allowed());
      assertThat(proxy.hasDropped()).isTrue();
      assertThat(store.probe("k", spec.limit(), 0, 1).remaining()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theManualsAclIsEnoughAndHarmlessAndTheDatabaseIsRespected(Client client) throws IOException {
    String line =
        Files.readString(Path.of("../docs/redis.md"))
            .replaceFirst(
                "(?s).*ACL SETUSER limiter on >password ~slidegate:shop(.*?)\n```.*", "~app$1")
            .replaceAll("\\s+", " ");
    RedisStandaloneConfiguration configuration = server.user("limiter", line);
    try (Jedis limited = new Jedis(RedisServer.HOST, server.port)) {
      limited.auth("limiter", "pw");
      assertThatThrownBy(() -> limited.clientPause(1)).hasMessageStartingWith("NOPERM");
      assertThatThrownBy(() -> limited.clientKill(RedisServer.HOST + ":1"))
          .hasMessageStartingWith("NOPERM");
    }
    configuration.setDatabase(3);
    try (Instance instance = new Instance(client, configuration, "app");
        Rig limited = instance.rig()) {
      Limiter limiter = limited.limiter(SLIDING_LOG, "3/1m, 99/month, 5 concurrent");
      assertThat(admitted(limiter, 3)).isEqualTo(3);
      assertThat(limiter.tryAcquire("k", 3).reason()).isEqualTo(Reason.LIMIT);
      limited.advance("1m");
      assertThat(admitted(limiter, 3)).isEqualTo(3);

      instance.assertChangesAreShared();
      assertThat(server.call("INFO keyspace")).contains("db3:").doesNotContain("db0:");
      limited.registry.resetAll();
      assertThat(admitted(limiter, 3)).isEqualTo(3);
      assertThat(limiter.policy().counts().fallbacks()).isZero();
    }
  }

  @Test
  void aServerSlowerThanTheTimeoutIsNotUsed() {
    try (Relay relay = new Relay(server.port).roundTrip(Duration.ofMillis(300));
        Instance hasty = new Instance(relay, "app", Duration.ofMillis(10))) {
      assertThat(hasty.limiter("p", SLIDING_WINDOW, "2/1h").policy().store().isAvailable())
          .isFalse();
    }
  }

  @Test
  void aStaticListOfMasterAndReplicasWorks() {
    var nodes = new RedisStaticMasterReplicaConfiguration(RedisServer.HOST, server.port);
    try (Instance instance = new Instance(Client.LETTUCE, nodes, "app")) {
      assertThat(admitted(instance.limiter("p", SLIDING_WINDOW, "2/1h"), 3)).isEqualTo(2);
    }
  }

  @Test
  void moreKeysThanMaxKeysAreNoOverflowSinceRedisDecides() {
    PolicySettings usual = Instance.spec("few", AlgorithmSettings.of(SLIDING_WINDOW), "1/1h");
    Limiter limiter =
        rig.registry.add(
            new PolicySettings(
                "few",
                usual.algorithm(),
                usual.limit(),
                Tiers.NONE,
                Mode.ENFORCE,
                WaitSettings.DEFAULT,
                new Storage(StoreKind.REDIS, 5, OnStoreFailure.LOCAL, 0),
                PerKeySettings.DEFAULT),
            unused -> new PlainKeys());

    assertThat(IntStream.range(0, 200)).allMatch(key -> limiter.tryAcquire("key-" + key).allowed());

    assertThat(limiter.policy().local().keys()).isEqualTo(5);
    assertThat(limiter.policy().local().overflows()).isZero();
    assertThat(log.toString()).doesNotContain("overflow");
  }

  @Test
  void waitersKeepTheirDeadlineAndTheirBoundThoughRedisIsFarAway() {
    try (Relay relay = new Relay(server.port).roundTrip(Duration.ofMillis(20));
        Instance far =
            new Instance(
                Client.LETTUCE,
                new RedisStandaloneConfiguration(RedisServer.HOST, relay.port()),
                "app");
        Rig waiting = far.rig()) {
      Limiter limiter =
          waiting.limiter(
              AlgorithmSettings.of(SLIDING_WINDOW),
              "100/1s",
              new WaitSettings(1_000_000_000, 100, 50));
      List<CompletableFuture<Decision>> calls =
          Stream.generate(() -> limiter.acquireAsync("k")).limit(900).toList();

      soon().until(() -> calls.stream().filter(CompletableFuture::isDone).count() >= 800);
      waiting.advance("1s");
      soon().until(() -> calls.stream().allMatch(CompletableFuture::isDone));

      assertThat(calls.stream().filter(call -> !call.isCompletedExceptionally()).count())
          .isBetween(101L, 200L);
      assertThat(server.calls(SCRIPTS)).as("round trips").isLessThan(250);
    }
  }

  @Test
  void theBindingPoliciesOfACallAreOneScriptCallAndARefusalTakesFromNone() {
    Limiter first = rig.limiter(TOKEN_BUCKET, "9/1m, 3 concurrent");
    Limiter second = rig.limiter(SLIDING_LOG, "9/1m, 99/month");
    Limiter narrow = rig.limiter(SLIDING_WINDOW, "1/1m");

    Admission admitted = rig.charge(1, first, second, narrow);
    assertThat(admitted.allowed()).isTrue();
    assertThat(server.calls(SCRIPTS)).isOne();
    long writes = server.calls("zadd|pexpire");
    assertThat(rig.charge(1, first, second, narrow).allowed()).isFalse();

    assertThat(first.usage("k").rates()).allMatch(part -> part.used() == 1);
    assertThat(second.usage("k").rates()).allMatch(part -> part.used() == 1);
    assertThat(server.calls(SCRIPTS)).as("two calls and two readings, and no refund").isEqualTo(4);
    assertThat(server.calls("zadd|pexpire")).isEqualTo(writes);

    admitted.withdraw();
    assertThat(first.usage("k").rates()).allMatch(part -> part.used() == 0);
  }

  /** The script has a short way for the first, and takes the long one for the second. */
  @Test
  void aTakeByItselfStoresAndAnswersWhatOneBesideAnotherPolicyDoes() {
    Limiter alone = rig.limiter(SLIDING_WINDOW, "40/1s");
    Limiter beside = rig.limiter(SLIDING_WINDOW, "40/1s");
    Limiter ample = rig.limiter(TOKEN_BUCKET, "1000000/1s");
    Random random = new Random(1);
    int refused = 0;
    try (Jedis redis = new Jedis(RedisServer.HOST, server.port)) {
      for (int step = 0; step < 400; step++) {
        rig.advance(
            random.nextInt(List.of(1, 30, 30, 120).get(step % 4) + (step % 50 == 0 ? 1500 : 0))
                + "ms");
        int cost = 1 + random.nextInt(3);
        List<Admission> both = List.of(rig.charge(cost, alone), rig.charge(cost, beside, ample));
        refused += both.get(0).allowed() ? 0 : 1;

        assertThat(both)
            .extracting(
                call -> List.of(call.remaining(), call.retryAfter(), call.decisive().resetNanos(0)))
            .as("step %d", step)
            .satisfies(answers -> assertThat(answers.get(0)).isEqualTo(answers.get(1)));
        assertThat(storedWindows(redis, alone))
            .as("step %d", step)
            .isEqualTo(storedWindows(redis, beside));
        if (random.nextInt(8) == 0) {
          both.forEach(Admission::withdraw);
          beside.usage("k"); // It comes after the refunds.
        }
      }
    }
    assertThat(refused).isBetween(10, 300);
    rig.assertNoFailures();
  }

  /** All of the value but its random generation. */
  private static byte[] storedWindows(Jedis redis, Limiter limiter) {
    String name =
        "app|v1|%s|sliding-window|{%s}".formatted(limiter.policy().name(), KeyDigests.of("k"));
    return redis.getrange(name.getBytes(StandardCharsets.US_ASCII), Double.BYTES, -1);
  }

  @Test
  void aLogPastItsMostCallsMergesThemAndForgetsNone() {
    Limiter limiter = rig.limiter(SLIDING_LOG, "1000000/1d");
    limiter.tryAcquire("k");
    // Makes it 100,000 calls of that first moment, which is quicker than sending them.
    server.with(
        jedis ->
            jedis.eval(
"""
local state = redis.call('ZRANGE', KEYS[1], 0, 0)[1]
redis.call('ZREM', KEYS[1], state)
redis.call('ZADD', KEYS[1], 0, string.sub(state, 1, -9) .. struct.pack('<d', 100000))
for total = 2, 100000 do
  redis.call('ZADD', KEYS[1], 0, struct.pack('>dddd', 86400e6, 0, total, 1))
end
""",
                1,
                onlyKey()));

    for (int call = 0; call < 50; call++) {
      rig.advance("1ms");
      limiter.tryAcquire("k");
    }
    Permit merged = limiter.reserve("k", 10);
    rig.advance("1ms");
    limiter.tryAcquire("k");
    merged.settle(3);

    assertThat(server.call("ZCARD " + onlyKey())).isEqualTo("100001");
    assertThat(limiter.usage("k").rates().get(0).used()).isEqualTo(100_054);
    rig.advance("1d");
    assertThat(limiter.usage("k").rates().get(0).used()).isZero();
  }

  @Test
  void aMonthsCountOutlivesEveryInstanceAndTurnsByTheServersClock() {
    try (Instance gone = new Instance(server, "app")) {
      assertThat(admitted(gone.limiter("p", SLIDING_WINDOW, "9/1ms, 2/month"), 1)).isOne();
    }
    Limiter limiter = other.limiter("p", TOKEN_BUCKET, "2/month");

    assertThat(admitted(limiter, 3)).isOne();
    Instant turn =
        YearMonth.now(ZoneOffset.UTC)
            .plusMonths(1)
            .atDay(1)
            .atStartOfDay()
            .toInstant(ZoneOffset.UTC);
    Duration retryAfter = limiter.tryAcquire("k").retryAfter();
    assertThat(Instant.now().plus(retryAfter)).isCloseTo(turn, within(1, ChronoUnit.MINUTES));
    assertThat(server.call("PTTL " + server.keys("*|p|calendar|*").iterator().next()))
        .isEqualTo("-1");
  }

  /** Leaves out the probe's keys, which have no policy. */
  private static String onlyKey() {
    List<String> keys = server.keys("*").stream().filter(key -> !key.contains("||")).toList();
    assertThat(keys).hasSize(1);
    return keys.get(0);
  }

  @Test
  void aWaiterLearnsOfAnotherInstancesReset() {
    Limiter limiter = rig.waiting(SLIDING_WINDOW, "1/1h", "2h");
    limiter.acquire("k");
    CompletableFuture<Decision> waiter = limiter.acquireAsync("k");
    await().until(() -> limiter.policy().waiting() == 1);

    server.call("FLUSHALL");
    await()
        .pollInterval(Duration.ofMillis(50))
        .until(
            () -> {
              rig.advance("1s");
              return waiter.isDone();
            });

    assertThat(waiter.join().waited()).isLessThan(Duration.ofMinutes(5));
  }
}
