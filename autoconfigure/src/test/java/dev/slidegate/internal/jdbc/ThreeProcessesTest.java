package dev.slidegate.internal.jdbc;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slidegate.support.Child;
import dev.slidegate.support.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three applications on one PostgreSQL. The policies that must be exact deny in an outage. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ThreeProcessesTest {
  @AutoClose private static DatabaseServer server;
  @AutoClose private static Relay network;
  private static List<Child> fleet = List.of();

  @BeforeAll
  static void start() throws IOException {
    server = new DatabaseServer(DatabaseServer.Kind.POSTGRESQL);
    network = new Relay(server.port);
    List<String> arguments = new ArrayList<>();
    Stream.of(
            "hot.limit=300/1h",
            "hot.on-store-failure=deny",
            "once.limit=1/1h",
            "once.on-store-failure=deny",
            "long.limit=4000/month",
            "long.on-store-failure=deny",
            "tokens.limit=2000000/month + 50% overage",
            "tokens.history=400d",
            "tokens.show-keys=true")
        .forEach(setting -> arguments.add("-Dslidegate.policies." + setting));
    arguments.addAll(List.of(Member.class.getName(), server.url(network.port())));
    fleet = Stream.generate(() -> new Child(arguments)).limit(3).toList();
    assertThat(all("take hot start")).isEqualTo(300);
  }

  @AfterAll
  static void stop() {
    fleet.forEach(Child::close);
  }

  private static long all(String order) {
    fleet.forEach(member -> member.tell(order));
    return fleet.stream().mapToLong(Child::count).sum();
  }

  @ParameterizedTest
  @ValueSource(strings = {"take", "exhausted", "rollback"})
  void oneKeyAdmitsExactlyItsLimit(String how) {
    assertThat(all(how + " hot " + how)).isEqualTo(300);
    assertThat(all("take hot " + how)).isZero();
  }

  @Test
  void behindADelayToo() {
    network.roundTrip(Duration.ofMillis(20));
    assertThat(all("take hot far")).isEqualTo(300);
    network.roundTrip(Duration.ZERO);
  }

  @Test
  void tenThousandNewKeysAdmitOneEach() {
    assertThat(all("keys once k")).isEqualTo(10_000);
  }

  @Test
  void aCrashOfTheDatabaseChangesNoCount() throws IOException {
    long bytesBefore = network.bytesToServer();
    fleet.forEach(member -> member.tell("fill long k"));
    crashAfter(bytesBefore + 50_000);
    long admitted = fleet.stream().mapToLong(Child::count).sum();
    assertThat(admitted).isLessThanOrEqualTo(4000);
    // What a commit without an answer took comes back a moment later.
    AtomicLong sum = new AtomicLong(admitted);
    soon().until(() -> sum.addAndGet(all("fill long k")), total -> total == 4000);
  }

  private static void crashAfter(long bytes) throws IOException {
    soon().until(() -> network.bytesToServer() > bytes);
    server.kill();
    server.start();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void theHistoryOfARealTraceAddsUpThroughAKillAndAnOutage() throws IOException {
    assumeTrue(Files.exists(Member.TRACE), Member.TRACE + " is absent");
    soon().until(() -> all("take hot " + UUID.randomUUID()) == 300);
    IntStream.range(0, 3).forEach(member -> fleet.get(member).tell("trace tokens " + member));
    long admitted =
        fleet.stream().mapToLong(Child::count).sum()
            + fleet.get(0).tell("open tokens other").count();
    fleet.get(0).close();

    long bytesBefore = network.bytesToServer();
    fleet.get(1).tell("trace tokens 3").tell("trace tokens 4");
    fleet.get(2).tell("trace tokens 5");
    crashAfter(bytesBefore + 200_000);
    long total = admitted + fleet.get(1).count() + fleet.get(1).count() + fleet.get(2).count();

    assertThat(total).isGreaterThan(18_000_000);
    soon()
        .untilAsserted(
            () ->
                assertThat(
                        server
                            .sql()
                            .queryForObject("SELECT SUM(used) FROM slidegate_usage", Long.class))
                    .isEqualTo(total));
  }
}
