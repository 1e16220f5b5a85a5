package dev.slidegate.internal.redis;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.redis.Instance.Client;
import dev.slidegate.internal.store.Store;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisClusterConfiguration;

/** Several application processes, and a cluster of three servers. */
@ExtendWith(NeedsRedis.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FleetTest {
  private static final int SLOTS = 16_384;

  private static List<RedisServer> nodes;

  @BeforeAll
  static void startCluster() {
    nodes = Stream.generate(() -> new RedisServer("cluster-enabled yes").start()).limit(3).toList();
    for (int i = 0; i < 3; i++) {
      String slots =
          IntStream.range(i * SLOTS / 3, (i + 1) * SLOTS / 3)
              .mapToObj(String::valueOf)
              .collect(Collectors.joining(" "));
      nodes.get(i).call("CLUSTER ADDSLOTS " + slots);
      nodes.get(i).call("CLUSTER SET-CONFIG-EPOCH " + (i + 1));
    }
    for (int i = 0; i < 3; i++) {
      nodes.get(i).call("CLUSTER MEET " + RedisServer.HOST + " " + nodes.get((i + 1) % 3).port);
    }
    awaitCluster();
  }

  private static void awaitCluster() {
    soon()
        .until(
            () ->
                nodes.stream()
                    .allMatch(node -> node.call("CLUSTER INFO").contains("cluster_state:ok")));
  }

  @AfterAll
  static void stopCluster() {
    nodes.forEach(RedisServer::close);
  }

  @Test
  @Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void twoProcessesWithClocksTenSecondsApartAdmitExactlyTheLimit() throws IOException {
    List<Process> members = List.of(member(0), member(10));
    try (RedisServer server = new RedisServer().start()) {
      for (String properties :
          List.of(
              server.properties().replace('\n', ' '),
              "spring.data.redis.cluster.nodes=" + nodes.get(0).address())) {
        assertThat(order(members, properties)).containsOnly("ready");
        for (String policy : List.of("window", "log")) {
          assertThat(order(members, policy).stream().mapToLong(Long::parseLong).sum())
              .as("%s on %s", policy, properties)
              .isEqualTo(100);
        }
        // By its own clock, the second member would find the first one's calls expired.
        assertThat(order(members.subList(0, 1), "brief")).containsExactly("100");
        assertThat(order(members.subList(1, 2), "brief")).containsExactly("0");
        tell(members, "");
      }
    } finally {
      members.forEach(Process::destroyForcibly);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anyKeyAndPrefixWorkOnAClusterAndSpreadOverIt(Client client) {
    try (Instance instance = new Instance(client, cluster(), "{app}");
        Rig rig = instance.rig()) {
      for (Algorithm algorithm : Algorithm.values()) {
        Limiter limiter =
            rig.limiter(
                algorithm,
                algorithm == Algorithm.LEAKY_BUCKET ? "2/1m" : "2/1m, 9/1h, 9/month, 9 concurrent");
        for (String key : List.of("a", "{}", "}x{")) {
          assertThat(limiter.tryReserve(key, 2).decision().allowed()).isTrue();
          assertThat(limiter.tryAcquire(key).reason()).isEqualTo(Reason.LIMIT);
        }
      }
      Limiter spread = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m");
      assertThat(Race.sum(60, thread -> spread.tryAcquire("key-" + thread).allowed() ? 1 : 0))
          .isEqualTo(60);
      String pattern = "*|" + spread.policy().name() + "|*";
      assertThat(nodes).allSatisfy(node -> assertThat(node.keys(pattern)).hasSizeGreaterThan(9));

      rig.registry.resetAll();

      assertThat(nodes).allSatisfy(node -> assertThat(node.keys(pattern)).isEmpty());
      assertThat(rig.registry.catalogue().all())
          .allMatch(policy -> policy.counts().fallbacks() == 0);
    }
  }

  @Test
  void overridesAndPausesAreSharedOnACluster() {
    try (Instance instance = new Instance(Client.LETTUCE, cluster(), "app")) {
      instance.assertChangesAreShared();
    }
  }

  @Test
  void aThrottledUserDrainsNoSharedQuotaInAnotherSlot() {
    try (Instance instance = new Instance(Client.LETTUCE, cluster(), "app");
        Rig rig = instance.rig()) {
      Policy all = rig.limiter(Algorithm.SLIDING_WINDOW, "10/1m").policy();
      Policy each = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m").policy();
      Predicate<String> passes = passesBoth(rig, all, each);

      assertThat(Collections.nCopies(20, "a").stream().filter(passes)).hasSize(1);
      assertThat(IntStream.range(0, 20).mapToObj(user -> "b" + user).filter(passes)).hasSize(9);
    }
  }

  private static Predicate<String> passesBoth(Rig rig, Policy all, Policy each) {
    return user ->
        rig.admit(
                List.of(
                    Charge.of(all, "global", false, LimitChoice.NONE, 1),
                    Charge.of(each, user, false, LimitChoice.NONE, 1)))
            .allowed();
  }

  /** The flood's calls that reach Redis hold shared permits for a round trip, and then none. */
  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG", "TOKEN_BUCKET"})
  void aFloodFromManyThreadsLeavesTheSharedLimitToOthers(Algorithm algorithm) {
    try (Instance instance = new Instance(Client.LETTUCE, cluster(), "app");
        Rig rig = instance.rig()) {
      Policy all = rig.limiter(algorithm, "100/1h, 500/month").policy();
      Policy each = rig.limiter(Algorithm.SLIDING_WINDOW, "5/1h").policy();
      Predicate<String> passes = passesBoth(rig, all, each);

      long flooded = 0;
      for (int second = 0; second < 5; second++) {
        flooded +=
            Race.sum(
                32, thread -> Collections.nCopies(20, "flooder").stream().filter(passes).count());
        rig.advance("1s");
      }

      assertThat(flooded).isEqualTo(5);
      assertThat(IntStream.range(0, 120).mapToObj(user -> "user" + user).filter(passes))
          .hasSize(95);
      rig.assertNoFailures();
    }
  }

  @Test
  void oneNodeThatRefusesWritesCountsAsRedisBeingLost() {
    try (Instance instance = new Instance(Client.LETTUCE, cluster(), "app")) {
      Limiter limiter = instance.limiter("full", Algorithm.SLIDING_WINDOW, "1000/1m");
      Store store = limiter.policy().store();
      nodes.get(1).call("CONFIG SET min-replicas-to-write 1");
      try {
        assertThat(
                IntStream.range(0, 100)
                    .anyMatch(key -> !limiter.tryAcquire("key-" + key).allowed()))
            .isTrue();
        soon().during(Duration.ofMillis(800)).until(() -> !store.isAvailable());
      } finally {
        nodes.get(1).call("CONFIG SET min-replicas-to-write 0");
      }

      soon().until(store::isAvailable);
      assertThat(IntStream.range(0, 30))
          .allMatch(key -> limiter.tryAcquire("key-" + key).allowed());
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aReplicaThatTakesOverItsShardIsFound() {
    RedisServer master = nodes.get(2);
    String id = master.call("CLUSTER MYID");
    try (RedisServer replica = new RedisServer("cluster-enabled yes").start();
        Instance instance =
            new Instance(Client.LETTUCE, cluster(), "app", Duration.ofMillis(400))) {
      nodes.forEach(node -> replica.call("CLUSTER MEET " + RedisServer.HOST + " " + node.port));
      soon().until(() -> replica.call("CLUSTER INFO").contains("cluster_state:ok"));
      replica.call("CLUSTER REPLICATE " + id);
      soon().until(() -> replica.call("INFO replication").contains("master_link_status:up"));
      Limiter limiter = instance.limiter("moved", Algorithm.SLIDING_WINDOW, "1000000/1m");
      Callable<Boolean> allPass =
          () -> IntStream.range(0, 30).allMatch(key -> limiter.tryAcquire("key-" + key).allowed());
      soon().until(allPass);

      try (Warnings warnings = new Warnings()) {
        master.kill();
        soon().until(allPass, passed -> !passed);
        soon().until(() -> !allPass.call() && !instance.connection.isAvailable());
        soon().until(() -> warnings.toString().contains("Redis is lost"));
        String logged = warnings.toString();
        nodes.get(0).call("CONFIG RESETSTAT");
        soon().during(Duration.ofSeconds(5)).until(() -> !allPass.call());
        assertThat(warnings.toString()).isEqualTo(logged);
        assertThat(nodes.get(0).calls("hello"))
            .as("new connections in five seconds")
            .isBetween(1L, 15L);
      }
      replica.call("CLUSTER FAILOVER TAKEOVER");

      soon().atMost(Duration.ofSeconds(20)).until(allPass);
    }
  }

  private static RedisClusterConfiguration cluster() {
    return new RedisClusterConfiguration(List.of(nodes.get(0).address()));
  }

  private static Process member(int skewSeconds) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
            java,
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            FleetMember.class.getName(),
            String.valueOf(skewSeconds))
        .redirectErrorStream(true)
        .start();
  }

  private static void tell(List<Process> members, String line) throws IOException {
    for (Process member : members) {
      member.outputWriter().append(line).append('\n').flush();
    }
  }

  private static List<String> order(List<Process> members, String line) throws IOException {
    tell(members, line);
    return members.stream()
        .map(
            member ->
                member
                    .inputReader()
                    .lines()
                    .peek(System.out::println)
                    .filter(output -> output.startsWith(FleetMember.REPORT))
                    .findFirst()
                    .orElseThrow()
                    .substring(FleetMember.REPORT.length()))
        .toList();
  }
}
