package dev.slidegate.internal.redis;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.store.Store;
import dev.slidegate.support.App;
import dev.slidegate.support.Rig;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A web application under load, while its Redis fails and comes back. */
@ExtendWith({NeedsRedis.class, OutputCaptureExtension.class})
class OutageTest {
  private static final Duration TIMEOUT =
      Duration.ofMillis(Long.getLong("redis.timeout-millis", 1000));
  private static final Duration NOISE = Duration.ofMillis(1500);
  private static final String POLICIES =
      """
      spring.application.name=shop
      slidegate.store=redis
      slidegate.redis.timeout=%dms
      slidegate.policies.load.paths=/load
      slidegate.policies.load.key=ip
      slidegate.policies.load.limit=1000000/1s
      """
              .formatted(TIMEOUT.toMillis())
          + policy("local")
          + policy("allow")
          + policy("deny");

  private final RedisServer server = new RedisServer();
  private CapturedOutput log;

  @RestController
  static class Pages {
    @GetMapping("/*")
    String page() {
      return "ok";
    }
  }

  private static String policy(String choice) {
    return """
        slidegate.policies.NAME.paths=/NAME
        slidegate.policies.NAME.key=param:user
        slidegate.policies.NAME.limit=2/1h
        slidegate.policies.NAME.on-store-failure=NAME
        """
        .replace("NAME", choice);
  }

  @BeforeEach
  void capture(CapturedOutput output) {
    log = output;
  }

  @AfterEach
  void stopServer() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aCrashAFreezeAReadOnlyServerAndLostScripts(String client) {
    server.start();
    try (App app = app(server.properties() + "spring.data.redis.client-type=" + client)) {
      assertThat(app.statuses(3, "/deny?user=first")).containsExactly(200, 200, 429);
      try (Traffic traffic = new Traffic(app, "/load")) {
        traffic.awaitMore();
        server.call("SCRIPT FLUSH");
        traffic.awaitMore();
        assertThat(app.meter("store.fallbacks", "load")).isZero();
        assertThat(app.meter("store.calls", "load", "outcome", "success")).isGreaterThan(100);
      }

      survive(app, "crash", server::kill, server::start);
      double timeouts = app.meter("store.calls", "load", "outcome", "timeout");
      survive(app, "freeze", server::freeze, server::thaw);
      assertThat(app.meter("store.calls", "load", "outcome", "timeout")).isGreaterThan(timeouts);
      double errors = app.meter("store.calls", "load", "outcome", "error");
      survive(
          app,
          "read-only",
          () -> server.call("CONFIG SET min-replicas-to-write 1"),
          () -> server.call("CONFIG SET min-replicas-to-write 0"));
      assertThat(app.meter("store.calls", "load", "outcome", "error")).isGreaterThan(errors);
      assertThat(log).contains("NOREPLICAS");
    }
    soon()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("slidegate-redis")));
  }

  @Test
  void aSentinelFailover() {
    server.start();
    try (RedisServer replica =
            new RedisServer("replicaof " + RedisServer.HOST + " " + server.port).start();
        RedisServer sentinel =
            new RedisServer(
                "sentinel monitor main " + RedisServer.HOST + " " + server.port + " 1",
                "sentinel down-after-milliseconds main 600000",
                "sentinel failover-timeout main 5000")) {
      soon().until(() -> replica.call("INFO replication").contains("master_link_status:up"));
      sentinel.start();
      soon()
          .until(() -> sentinel.call("SENTINEL replicas main").contains("master-link-status, ok"));
      try (App app =
          app(
              "spring.data.redis.sentinel.master=main\nspring.data.redis.sentinel.nodes="
                  + sentinel.address())) {
        survive(
            app,
            "failover",
            server::kill,
            () -> {
              // Only now may the sentinel notice, or it could end the outage before it was tested.
              sentinel.call("SENTINEL SET main down-after-milliseconds 3000");
              soon()
                  .until(
                      () ->
                          sentinel
                              .call("SENTINEL get-master-addr-by-name main")
                              .contains("" + replica.port));
            });

        assertThat(replica.keys("slidegate:shop|v1|deny|*")).isNotEmpty();
      }
    }
  }

  @Test
  void redisAbsentAtStartUp() {
    try (App app = app(server.properties())) {
      assertThat(app.statuses(3, "/local?user=early")).containsExactly(200, 200, 429);
      assertThatIllegalStateException().isThrownBy(() -> app.limiter("local").reset("early"));
      assertThatIllegalStateException().isThrownBy(app.bean(WindowRegistry.class)::resetAll);
      try (Traffic traffic = new Traffic(app, "/load")) {
        traffic.awaitMore();
        server.start();
        awaitSharing(app, "absent");
        assertThat(traffic.statuses).containsOnly(200);
      }
      assertThat(log).containsOnlyOnce("Redis is lost").containsOnlyOnce("Redis is back");
    }
  }

  @Test
  void aContextThatIsStoppedOrPausedReconnectsAsItStarts() {
    server.start();
    try (App app = app(server.properties())) {
      app.context.stop();
      soon().during(Duration.ofMillis(600)).until(() -> !log.toString().contains("Redis is lost"));
      app.context.start();

      assertThat(app.limiter("deny").tryAcquire("k").allowed()).isTrue();

      app.context.pause();
      app.context.restart();
      app.bean(WindowRegistry.class).resetAll();

      assertThat(Rig.admitted(app.limiter("deny"), 3)).isEqualTo(2);
      assertThat(log).doesNotContain("Redis is lost");
    }
  }

  private static App app(String connection) {
    return new App(POLICIES + connection, Pages.class);
  }

  private void survive(App app, String name, Runnable failure, Runnable repair) {
    int logged = log.length();
    Store store = app.bean(Rules.class).registry().limiter("load").policy().store();
    assertThat(app.status("/local?user=" + name)).isEqualTo(200);
    try (Traffic traffic = new Traffic(app, "/load")) {
      traffic.awaitMore();
      failure.run();
      soon().until(() -> !store.isAvailable());
      traffic.awaitMore();

      double fallbacks = app.meter("store.fallbacks", "allow");
      assertThat(app.statuses(2, "/local?user=" + name)).containsExactly(200, 429);
      assertThat(app.statuses(3, "/allow?user=" + name)).containsOnly(200);
      assertThat(app.status("/deny?user=" + name)).isEqualTo(503);
      assertThat(app.status("/unlimited")).isEqualTo(200);
      assertThat(app.meter("store.fallbacks", "allow")).isEqualTo(fallbacks + 3);
      soon().during(Duration.ofMillis(600)).until(() -> !store.isAvailable());

      repair.run();
      awaitSharing(app, name);
      assertThat(traffic.statuses).containsOnly(200);
      assertThat(traffic.slowest()).isLessThan(TIMEOUT.plus(NOISE));
      System.out.println(
          name + ": the slowest request took " + traffic.slowest().toMillis() + " ms");
    }
    assertThat(log.toString().substring(logged))
        .containsOnlyOnce("Redis is lost")
        .containsOnlyOnce("Redis is back");
  }

  /** Only Redis can admit a call under the policy that denies. */
  private static void awaitSharing(App app, String name) {
    long startNanos = System.nanoTime();
    soon()
        .atMost(Duration.ofSeconds(5))
        .until(() -> app.status("/deny?user=poll" + System.nanoTime()) == 200);
    System.out.println(
        name + ": shared again after " + (System.nanoTime() - startNanos) / 1_000_000 + " ms");
    assertThat(app.statuses(3, "/deny?user=" + name)).containsExactly(200, 200, 429);
  }
}
