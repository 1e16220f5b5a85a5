package dev.slidegate.internal.redis;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import redis.clients.jedis.params.SetParams;

/** Redis as managed services run it, and as other programs leave it. */
@ExtendWith(NeedsRedis.class)
class DeploymentTest {
  @AutoClose private final Warnings log = new Warnings();

  @ParameterizedTest
  @CsvSource({
    "SLIDING_WINDOW, ZADD NAME 0 x",
    "SLIDING_WINDOW, SET NAME text",
    "SLIDING_LOG, SET NAME text",
    "TOKEN_BUCKET, LPUSH NAME x"
  })
  void aKeyOfTheWrongTypeTouchesNoOtherAndAResetMendsIt(Algorithm algorithm, String spoiling) {
    try (RedisServer server = new RedisServer().start();
        Instance instance = new Instance(server, "app")) {
      Limiter limiter = instance.limiter("p", algorithm, "200/30d");
      server.call(
          spoiling.replace(
              "NAME", "app|v1|p|" + Names.of(algorithm) + "|{" + KeyDigests.of("spoilt") + "}"));

      assertThat(
              Race.sum(
                  8,
                  thread ->
                      IntStream.range(0, 50)
                          .filter(
                              call ->
                                  limiter.tryAcquire("spoilt").reason() == Reason.STORE
                                      && limiter.tryAcquire("k").allowed())
                          .count()))
          .isEqualTo(200);
      assertThat(log.toString()).contains("holds something else").doesNotContain("Redis is lost");
      limiter.reset("spoilt");
      assertThat(limiter.tryAcquire("spoilt").allowed()).isTrue();
    }
  }

  @Test
  void aVolatilePolicyEvictsNoQuota() {
    try (RedisServer server =
            new RedisServer("maxmemory 4mb", "maxmemory-policy volatile-lru").start();
        Instance instance = new Instance(server, "app")) {
      Limiter limiter = instance.limiter("p", Algorithm.SLIDING_WINDOW, "1/month");
      IntStream.range(0, 100).forEach(key -> limiter.tryAcquire("k" + key));

      server.with(
          jedis ->
              IntStream.range(0, 2000)
                  .mapToObj(
                      key ->
                          jedis.set(
                              "other" + key, "x".repeat(10_000), SetParams.setParams().px(600_000)))
                  .toList());

      assertThat(server.call("INFO stats")).doesNotContain("evicted_keys:0");
      assertThat(IntStream.range(0, 100).mapToObj(key -> limiter.tryAcquire("k" + key).reason()))
          .containsOnly(Reason.LIMIT);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void quotasAndClaimsGoWhenTheirTimeIsOver(boolean cluster) {
    try (RedisServer server = cluster ? clusterOfOne() : new RedisServer().start();
        Instance instance =
            new Instance(
                Instance.Client.LETTUCE,
                cluster
                    ? new RedisClusterConfiguration(List.of(server.address()))
                    : server.configuration(),
                "app")) {
      Limiter longAgo =
          instance.limiter(
              new ManualTimeSource(),
              "old",
              Algorithm.SLIDING_WINDOW,
              "1/month",
              OnStoreFailure.DENY);
      Limiter today = instance.sharing("new", "1/month");
      for (Limiter limiter : List.of(longAgo, today)) {
        limiter.tryAcquire("k");
        limiter.policy().store().claim("k", "80%", Duration.ofDays(20).toNanos()).join();
      }
      server.call("SET app|v1|old|calendar|{other} unreadable-text-here");

      instance.connection.link().tidy();
      assertThat(server.keys("app|v1|old|*")).containsExactly("app|v1|old|calendar|{other}");
      assertThat(server.keys("app|v1|new|*")).hasSize(2);
    }
  }

  @Test
  void theStartSaysSoIfAnyKeyMayBeEvicted() {
    try (RedisServer server =
        new RedisServer("maxmemory 64mb", "maxmemory-policy allkeys-lfu").start()) {
      new Instance(Instance.Client.LETTUCE, server.user("narrow", RedisServer.RELEASED_ACL), "app")
          .close();
      assertThat(log.toString()).doesNotContain("maxmemory-policy");

      new Instance(server, "app").close();
      assertThat(log.toString()).containsOnlyOnce("maxmemory-policy allkeys-lfu");
    }
  }

  @ParameterizedTest
  @CsvSource({"-eval -evalsha, NOPERM", "-zadd, run this command", "resetkeys ~other*, NOPERM"})
  void aServerThatRejectsTheScriptsStopsTheStart(String permissions, String cause) {
    try (RedisServer server = new RedisServer().start()) {
      assertThatExceptionOfType(SettingException.class)
          .isThrownBy(
              () ->
                  new Instance(
                      Instance.Client.LETTUCE,
                      server.user("narrow", RedisServer.RELEASED_ACL + " " + permissions),
                      "app"))
          .withMessageContainingAll("Redis answers, but rejects", cause);
    }
  }

  @Test
  void aCrossSlotErrorIsUnderstoodUnderAnyPrefix() {
    assertThat(
            RedisErrors.has(
                "CROSSSLOT",
                new CompletionException(
                    new IllegalStateException(
                        "ERR CROSSSLOT Keys in request don't hash to the same slot"))))
        .isTrue();
  }

  @Test
  void decisionsGoOnWhileASlotMigrates() {
    try (RedisServer source = clusterOfOne();
        RedisServer target = new RedisServer("cluster-enabled yes").start()) {
      source.call("CLUSTER MEET " + RedisServer.HOST + " " + target.port);
      soon()
          .until(
              () ->
                  Stream.of(source, target)
                      .allMatch(
                          node ->
                              node.call("CLUSTER INFO").contains("cluster_state:ok")
                                  && !node.call("CLUSTER NODES").contains("handshake")
                                  && node.call("CLUSTER NODES").lines().count() == 2));
      try (Instance instance =
          new Instance(
              Instance.Client.LETTUCE,
              new RedisClusterConfiguration(List.of(source.address())),
              "app")) {
        Limiter quota = instance.limiter("quota", Algorithm.SLIDING_WINDOW, "5/month");
        Limiter both =
            instance.limiter(
                "both", Algorithm.SLIDING_WINDOW, "5/1h, 5/month", OnStoreFailure.SHARE);
        Rig.admitted(quota, 2);
        Rig.admitted(both, 2);
        String slot = source.call("CLUSTER KEYSLOT " + KeyDigests.of("k"));
        target.call("CLUSTER SETSLOT " + slot + " IMPORTING " + source.call("CLUSTER MYID"));
        source.call("CLUSTER SETSLOT " + slot + " MIGRATING " + target.call("CLUSTER MYID"));
        source.call(
            "MIGRATE "
                + RedisServer.HOST
                + " "
                + target.port
                + " "
                + source.keys("*|both|calendar|*").iterator().next()
                + " 0 5000");

        assertThat(Rig.admitted(quota, 9)).isEqualTo(3);
        assertThat(Rig.admitted(both, 9)).isEqualTo(3);
        assertThat(quota.tryAcquire("other").allowed()).isTrue();
        assertThat(log.toString()).contains("moving a slot").doesNotContain("Redis is lost");
      }
    }
  }

  private static RedisServer clusterOfOne() {
    RedisServer server =
        new RedisServer("cluster-enabled yes", "cluster-announce-ip " + RedisServer.HOST).start();
    server.call("CLUSTER ADDSLOTSRANGE 0 16383");
    soon().until(() -> server.call("CLUSTER INFO").contains("cluster_state:ok"));
    return server;
  }
}
