package dev.slidegate.internal.redis;

import static dev.slidegate.internal.limit.Algorithm.SLIDING_WINDOW;
import static dev.slidegate.internal.redis.RedisServer.soon;
import static dev.slidegate.internal.store.OnStoreFailure.LOCAL;
import static dev.slidegate.support.Rig.admitted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.redis.Instance.Client;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.StoreCounts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an instance starts from when it loses Redis, and what it tells Redis afterwards. */
@ExtendWith(NeedsRedis.class)
class WriteBackTest {
  private static RedisServer server;
  private static Instance cutOff;
  private static Instance steady;

  private final ManualTimeSource time = new ManualTimeSource();
  private final String policy = "p" + System.nanoTime();

  /** On the instance that loses Redis, and on the one that does not. */
  private Limiter here;

  private Limiter there;

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    cutOff = new Instance(Client.LETTUCE, server.user("cut", RedisServer.RELEASED_ACL), "app");
    steady = new Instance(server, "app");
  }

  @AfterAll
  static void stop() {
    cutOff.close();
    steady.close();
    server.close();
  }

  @AfterEach
  void reconnect() {
    server.call("ACL SETUSER cut +eval +evalsha");
    soon().until(cutOff.connection::isAvailable);
  }

  private void limit(Algorithm algorithm, String limit, OnStoreFailure onFailure) {
    time.advanceTo(Instant.parse("2027-01-31T23:00:00Z"));
    here = cutOff.limiter(time, policy, algorithm, limit, onFailure);
    there = steady.limiter(time, policy, algorithm, limit, OnStoreFailure.DENY);
  }

  private void loseRedis() {
    server.call("ACL SETUSER cut -eval -evalsha");
    soon().until(() -> here.usage("other").degraded() && !here.policy().store().isAvailable());
  }

  /** Returns once all that was owed has been sent, which a key that is charged last shows. */
  private void recover() {
    Limiter last = cutOff.limiter(time, "last" + System.nanoTime(), SLIDING_WINDOW, "1/1d", LOCAL);
    long calls = succeeded();
    last.tryAcquire("k");
    reconnect();
    soon().until(() -> !last.usage("k").degraded() && last.usage("k").rates().get(0).used() == 1);
    if (here.policy().configured().storage().onFailure() != OnStoreFailure.ALLOW) {
      soon().until(() -> succeeded() > calls);
    }
  }

  private long succeeded() {
    return here.policy().counts().storeCalls(StoreCounts.StoreCall.SUCCESS).count();
  }

  private List<Long> usedInRedis() {
    return there.usage("k").rates().stream().map(Usage.Rate::used).toList();
  }

  @Test
  void whatPassedWhileRedisWasFrozenCountsOnEveryInstance() {
    try (Instance hasty =
        new Instance(Client.LETTUCE, server.configuration(), "app", Duration.ofMillis(200))) {
      here = hasty.limiter(policy, SLIDING_WINDOW, "100/1h", LOCAL);
      there = steady.limiter(policy, SLIDING_WINDOW, "100/1h");
      server.freeze();
      try {
        assertThat(admitted(here, 150)).isEqualTo(100);
      } finally {
        server.thaw();
      }

      soon().until(() -> admitted(here, 1) > 0 || usedInRedis().get(0) >= 100);

      assertThat(admitted(here, 10) + admitted(there, 10)).isZero();
      assertThat(usedInRedis().get(0))
          .as("only calls that were on their way count twice")
          .isBetween(100L, 110L);
    }
  }

  @Test
  void aChargeThatWasHeldUpBehindAnUnansweredCallIsSentAfterwards() {
    try (Instance pooled =
        new Instance(Client.JEDIS, server.configuration(), "app", Duration.ofMillis(200))) {
      here = pooled.limiter(policy, SLIDING_WINDOW, "100/1h", LOCAL);
      there = steady.limiter(policy, SLIDING_WINDOW, "100/1h");
      server.freeze();
      try {
        here.charge("first", 1);
        here.charge("k", 7);
        soon().until(() -> !here.policy().store().isAvailable());
      } finally {
        server.thaw();
      }

      soon().until(this::usedInRedis, List.of(7L)::equals);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeyThatAnotherInstanceUsedUpStaysRefusedUntilItsTime(Algorithm algorithm) {
    limit(algorithm, "10/1m", LOCAL);
    there.tryAcquire("k", 10);
    time.advance(Duration.ofSeconds(2));
    Duration wait = here.tryAcquire("k", 10).retryAfter();

    loseRedis();
    time.advance(Duration.ofSeconds(2));

    assertThat(admitted(here, 1)).isZero();
    time.advance(wait.minusSeconds(algorithm.isBucket() ? 0 : 2));
    assertThat(here.tryAcquire("k", 10).allowed()).isTrue();
  }

  @Test
  void anOutageStartsFromTheFleetsLastUsageOfEveryRate() {
    limit(SLIDING_WINDOW, "10/1m, 25/month", LOCAL);
    there.tryAcquire("k", 9);
    here.tryAcquire("k");
    time.advance(Duration.ofMinutes(1));
    there.tryAcquire("k", 4);
    here.reserve("k", 5).settle(2);
    here.peek("k");

    loseRedis();

    assertThat(here.usage("k").rates()).extracting(Usage.Rate::used).containsExactly(6L, 16L);
    assertThat(admitted(here, 10)).isEqualTo(4);
    time.advance(Duration.ofMinutes(1));
    assertThat(admitted(here, 10)).isEqualTo(5);
  }

  @Test
  void anOutageDoesNotBringBackWhatAnotherInstanceHasReset() {
    limit(SLIDING_WINDOW, "10/1h", LOCAL);
    here.tryAcquire("k", 9);
    there.reset("k");
    here.tryAcquire("k");

    loseRedis();

    assertThat(admitted(here, 20)).isEqualTo(9);
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDING_WINDOW, 20",
    "SLIDING_LOG, 20",
    "FIXED_WINDOW, 20",
    "TOKEN_BUCKET, 10",
    "LEAKY_BUCKET, 10"
  })
  void onlyWhatStillCountsIsChargedAndOnlyOnce(Algorithm algorithm, long stillCounts) {
    limit(algorithm, "60/1m, 500/month", LOCAL);
    loseRedis();
    here.tryAcquire("k", 30);
    time.advance(Duration.ofSeconds(60));
    here.reserve("k", 50).settle(15);
    here.charge("k", 5);
    time.advance(Duration.ofSeconds(10));

    recover();
    assertThat(usedInRedis()).containsExactly(stillCounts, 50L);

    loseRedis();
    here.tryAcquire("another");
    recover();
    assertThat(usedInRedis()).containsExactly(stillCounts, 50L);
  }

  @Test
  void aMonthThatEndedDuringTheOutageIsNotCharged() {
    limit(SLIDING_WINDOW, "500/month", LOCAL);
    loseRedis();
    here.tryAcquire("k", 30);
    time.advance(Duration.ofHours(2));
    here.tryAcquire("k", 7);

    recover();

    assertThat(usedInRedis()).containsExactly(7L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingIsChargedAcrossAReset(boolean ofAllKeys) {
    limit(SLIDING_WINDOW, "100/1h, 500/month", LOCAL);
    loseRedis();
    here.tryAcquire("k", 30);
    time.advance(Duration.ofSeconds(1));
    if (ofAllKeys) {
      there.policy().store().resetAll();
    } else {
      there.reset("k");
    }
    time.advance(Duration.ofSeconds(1));
    here.tryAcquire("k", 7);

    recover();

    assertThat(usedInRedis()).containsExactly(7L, 7L);
  }

  @ParameterizedTest
  @CsvSource({"ALLOW, 0", "DENY, 5"})
  void allowCountsNothingAndDenyOnlyWorkThatWasDone(OnStoreFailure choice, long used) {
    limit(SLIDING_WINDOW, "100/1h", choice);
    loseRedis();
    here.tryAcquire("k", 30);
    here.charge("k", 5);

    recover();

    assertThat(usedInRedis()).containsExactly(used);
  }

  @Test
  void eachInstanceAllowsAllPlacesDuringAnOutageAndRedisLearnsOfThemAfterwards() {
    limit(SLIDING_WINDOW, "500/month, 2 concurrent", LOCAL);
    Permit theirs = there.reserve("k", 1);
    Permit before = here.reserve("k", 1);
    loseRedis();

    Permit during = here.reserve("k", 1);
    assertThat(here.tryReserve("k", 1).decision().reason()).isEqualTo(Reason.QUEUE);
    before.close();
    theirs.close();
    recover();

    soon().until(this::usedInRedis, List.of(3L, 1L)::equals);
    during.close();
    soon().atMost(Backend.LEASE.minusSeconds(4)).until(this::usedInRedis, List.of(3L, 0L)::equals);
  }
}
