package dev.slidegate.internal.redis;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slidegate.Decision;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.redis.Instance.Client;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.support.Race;
import dev.slidegate.support.Relay;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/** The timeout measures Redis, and neither this JVM nor the calls ahead. */
@ExtendWith(NeedsRedis.class)
class TimeoutTest {
  @AutoClose private final Warnings log = new Warnings();

  /** Scaled up from the default, so that a busy machine does not matter. */
  private static final Duration TIMEOUT =
      Duration.ofMillis(Long.getLong("redis.timeout-millis", 500));

  @AutoClose private final RedisServer server = new RedisServer().start();

  @ParameterizedTest
  @EnumSource
  void aRoundTripOfMoreThanHalfTheTimeoutSendsNoCallToTheFallback(Client client) {
    try (Relay relay = new Relay(server.port);
        Instance far =
            new Instance(
                client,
                new RedisStandaloneConfiguration(RedisServer.HOST, relay.port()),
                "app",
                TIMEOUT)) {
      Limiter limiter = far.limiter("p", Algorithm.SLIDING_WINDOW, "100/1h", OnStoreFailure.LOCAL);
      relay.roundTrip(
          TIMEOUT.multipliedBy(Long.getLong("redis.round-trip-percent", 60)).dividedBy(100));
      server.call("SCRIPT FLUSH");

      assertThat(Race.sum(32, thread -> Rig.admitted(limiter, 4))).isEqualTo(100);
      assertThat(limiter.policy().counts().fallbacks()).isZero();
    }
  }

  @Test
  void aCallDoesNotWaitForTheReplyToTheOneBefore() {
    try (Relay relay = new Relay(server.port);
        Instance far = new Instance(relay, "app", Duration.ofMinutes(1))) {
      Limiter limiter = far.limiter("p", Algorithm.SLIDING_WINDOW, "100/1h");
      server.freeze();
      long sent = relay.bytesToServer();
      CompletableFuture<Decision> first = limiter.acquireAsync("k");
      soon().until(() -> relay.bytesToServer() > sent);
      long sentWithFirst = relay.bytesToServer();

      CompletableFuture<Decision> second = limiter.acquireAsync("k");

      soon().until(() -> relay.bytesToServer() > sentWithFirst);
      assertThat(first).isNotDone();
      server.thaw();
      assertThat(List.of(first.join().remaining(), second.join().remaining()))
          .containsExactly(99L, 98L);
    }
  }

  @Test
  void aBacklogOfThisInstancesOwnCallsIsNoTimeout() {
    try (Instance instance = new Instance(Client.LETTUCE, server.configuration(), "app", TIMEOUT)) {
      Limiter limiter = instance.limiter("p", Algorithm.SLIDING_LOG, "1/1h");

      assertThat(
              IntStream.range(0, 9000).mapToObj(key -> limiter.acquireAsync("key-" + key)).toList())
          .allMatch(call -> call.join().allowed());
    }
  }

  @Test
  void aBusyClientThreadIsNoTimeout() {
    try (Relay relay = new Relay(server.port);
        Instance instance = new Instance(relay, "app", TIMEOUT)) {
      Limiter limiter = instance.limiter("p", Algorithm.SLIDING_WINDOW, "9/1h");
      relay.roundTrip(TIMEOUT.dividedBy(5));
      CompletableFuture<Thread> busy = new CompletableFuture<>();
      var unused =
          limiter
              .policy()
              .store()
              .usage("k", limiter.policy().settings().limit())
              .thenRun(
                  () -> {
                    busy.complete(Thread.currentThread());
                    long endNanos = System.nanoTime() + 2 * TIMEOUT.toNanos();
                    while (endNanos - System.nanoTime() > 0) {
                      LockSupport.parkNanos(endNanos - System.nanoTime());
                    }
                  });
      assumeTrue(
          busy.join() != Thread.currentThread(),
          "The reply came before the test could wait for it");

      assertThat(limiter.tryAcquire("k").allowed()).isTrue();
    }
  }

  @Test
  @Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void neitherAColdStartNorAStoppedJvmIsATimeout() throws IOException, InterruptedException {
    RedisStandaloneConfiguration user = server.user("member", RedisServer.RELEASED_ACL);
    long timeoutMillis = Math.min(250, TIMEOUT.toMillis());
    List<String> settings =
        List.of(
            "redis.timeout=" + timeoutMillis + "ms",
            "policies.p.limit=100/1h",
            "policies.p.on-store-failure=deny",
            "policies.load.limit=1000000/1s",
            "policies.load.on-store-failure=deny");
    try (Member member = new Member(server, settings).tell("load load").tell("take p cold 16 10");
        Instance other = new Instance(Client.LETTUCE, user, "app")) {
      Limiter limiter = other.limiter("p", Algorithm.SLIDING_WINDOW, "100/1h");
      member.answer();
      assertThat(
              IntStream.range(0, 50).filter(call -> limiter.tryAcquire("cold").allowed()).count()
                  + member.count())
          .isEqualTo(100);

      long admitted = 0;
      for (int pause = 0; pause < 8; pause++) {
        member.tell("take p k 4 3").signal("STOP");
        admitted += Rig.admitted(limiter, 3);
        Thread.sleep(timeoutMillis + 200);
        member.signal("CONT");
        admitted += member.count();
      }

      assertThat(admitted).isEqualTo(100);
      assertThat(member.tell("denied").count()).isZero();
    }
  }

  @Test
  void fallbacksThatLastAreLoggedThoughRedisIsNotLost() {
    try (Instance instance =
        new Instance(
            Instance.Client.LETTUCE,
            server.user("narrow", RedisServer.RELEASED_ACL + " -zrank"),
            "app")) {
      Limiter spoilt =
          instance.limiter("odd", Algorithm.SLIDING_WINDOW, "9 concurrent", OnStoreFailure.ALLOW);
      Limiter sound = instance.limiter("sound", Algorithm.SLIDING_WINDOW, "1000000/1h");
      server.call("ZADD app|v1||places|odd|{" + KeyDigests.of("k") + "} 9e15 x");

      soon()
          .until(
              () -> {
                spoilt.tryAcquire("k");
                sound.tryAcquire("k");
                return log.toString().contains("policy odd decides those by its on-store-failure");
              });

      assertThat(log.toString()).contains("run this command").doesNotContain("Redis is lost");
    }
  }
}
