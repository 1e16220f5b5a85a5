package dev.slidegate.internal.redis;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.redis.Instance.Client;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.support.Programs;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** What can stand behind one address, and what the application's client may be doing. */
@ExtendWith(NeedsRedis.class)
class TopologyTest {
  private static final Duration PATIENT = Duration.ofSeconds(30);

  @ParameterizedTest
  @ValueSource(strings = {"hash_tag: \"{}\"", "preconnect: true"})
  void twemproxyBeforeTwoServers(String setting, @TempDir Path folder) throws IOException {
    Path program =
        Stream.concat(
                Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)),
                Stream.of("/usr/sbin"))
            .map(place -> Path.of(place, "nutcracker"))
            .filter(Files::isExecutable)
            .findFirst()
            .orElse(null);
    Programs.assume(program != null, "TopologyTest needs nutcracker, which is not installed");
    try (RedisServer first = new RedisServer().start();
        RedisServer second = new RedisServer().start()) {
      int port = Programs.freePort();
      Path pool =
          Files.writeString(
              folder.resolve("pool.yml"),
              """
          pool:
            listen: %s:%d
            redis: true
            %s
            servers:
              - %s:1
              - %s:1
          """
                  .formatted(RedisServer.HOST, port, setting, first.address(), second.address()));
      Process proxy =
          new ProcessBuilder(
                  program.toString(),
                  "-c",
                  pool.toString(),
                  "-a",
                  RedisServer.HOST,
                  "-s",
                  Integer.toString(Programs.freePort()))
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("log").toFile())
              .start();
      try (Instance instance = new Instance(proxyClient(port), "app", PATIENT, Backend.LEASE)) {
        soon().until(instance.connection::isAvailable);
        limitsExactlyAndResets(instance, List.of(first, second));
      } finally {
        proxy.destroyForcibly().onExit().join();
      }
    }
  }

  /** The proxy closes a connection that says HELLO or CLIENT. */
  private static LettuceConnectionFactory proxyClient(int port) {
    return new LettuceConnectionFactory(RedisServer.HOST, port) {
      @Override
      protected AbstractRedisClient createClient() {
        RedisURI address = RedisURI.create(RedisServer.HOST, port);
        address.setLibraryName("");
        address.setLibraryVersion("");
        RedisClient client = RedisClient.create(address);
        client.setOptions(
            ClientOptions.builder()
                .protocolVersion(ProtocolVersion.RESP2)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                .build());
        return client;
      }
    };
  }

  @Test
  void oneAddressThatEnforcesSlots() {
    try (RedisServer server = new RedisServer("cluster-enabled yes").start()) {
      server.call(
          "CLUSTER ADDSLOTS "
              + IntStream.range(0, 16_384)
                  .mapToObj(String::valueOf)
                  .collect(Collectors.joining(" ")));
      soon().until(() -> server.call("CLUSTER INFO").contains("cluster_state:ok"));
      for (Client client : Client.values()) {
        try (Instance instance = new Instance(client, server.configuration(), "app")) {
          server.call("FLUSHALL");
          limitsExactlyAndResets(instance, List.of(server));
        }
      }
    }
  }

  @Test
  void aReplicaAsTheHostUnderReadFrom() {
    try (RedisServer master = new RedisServer().start();
        RedisServer replica =
            new RedisServer("replicaof " + RedisServer.HOST + " " + master.port).start()) {
      soon().until(() -> replica.call("INFO replication").contains("master_link_status:up"));
      LettuceConnectionFactory factory =
          new LettuceConnectionFactory(
              replica.configuration(),
              LettuceClientConfiguration.builder().readFrom(ReadFrom.REPLICA).build());
      try (Instance instance = new Instance(factory, "app", PATIENT, Backend.LEASE)) {
        limitsExactlyAndResets(instance, List.of(master));
      }
    }
  }

  @Test
  void resetAllLeavesAPoolsConnectionsAsTheyWere() {
    try (RedisServer server = new RedisServer().start()) {
      RedisStandaloneConfiguration configuration = server.user("shop", "~* +@all");
      configuration.setDatabase(3);
      server.call("ACL SETUSER default -@write");
      RedisConnectionFactory factory = Instance.factory(Client.JEDIS, configuration);
      try (Instance instance = new Instance(factory, "app", PATIENT, Backend.LEASE)) {
        StringRedisTemplate application = new StringRedisTemplate(factory);
        application.opsForValue().set("own", "kept");
        Limiter limiter = instance.limiter("p", Algorithm.SLIDING_WINDOW, "1/1h");
        server.call("CONFIG RESETSTAT");

        for (int round = 0; round < 3; round++) {
          assertThat(Rig.admitted(limiter, 2)).isOne();
          limiter.policy().store().resetAll();
        }

        assertThat(server.calls("auth|hello|quit"))
            .as("no connection was closed and opened again")
            .isZero();
        assertThat(
                Race.sum(16, thread -> "kept".equals(application.opsForValue().get("own")) ? 1 : 0))
            .isEqualTo(16);
      }
    }
  }

  /** Busy keys under two policies at once, which share script calls wherever they may. */
  private static void limitsExactlyAndResets(Instance instance, List<RedisServer> servers) {
    try (Rig rig = instance.rig()) {
      Limiter narrow = rig.limiter(Algorithm.TOKEN_BUCKET, "10/1h, 500/month, 99 concurrent");
      Limiter wide = rig.limiter(Algorithm.SLIDING_LOG, "99/1h");
      List<String> keys = IntStream.range(0, 24).mapToObj(key -> "key-" + key).toList();

      long admitted =
          Race.sum(
              16,
              thread ->
                  IntStream.range(0, keys.size())
                      .filter(
                          i -> {
                            String key = keys.get((i + thread) % keys.size());
                            return rig.admit(
                                    Stream.of(wide, narrow)
                                        .map(
                                            limiter ->
                                                Charge.of(
                                                        limiter.policy(),
                                                        key,
                                                        false,
                                                        LimitChoice.NONE,
                                                        1)
                                                    .until(CallKind.OPEN, null))
                                        .toList())
                                .allowed();
                          })
                      .count());

      assertThat(admitted).isEqualTo(10L * keys.size());
      assertThat(keys)
          .allSatisfy(
              key ->
                  assertThat(
                          Stream.of(wide, narrow)
                              .flatMap(limiter -> limiter.usage(key).rates().stream()))
                      .allMatch(part -> part.used() == 10));
      String counts = "app|v1|policy-*";
      assertThat(servers).allSatisfy(server -> assertThat(server.keys(counts)).isNotEmpty());
      rig.registry.resetAll();
      assertThat(servers).allSatisfy(server -> assertThat(server.keys(counts)).isEmpty());
      rig.assertNoFailures();
    }
    instance.assertChangesAreShared();
  }
}
