package dev.slidegate.internal.jdbc;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.DailyUsage;
import dev.slidegate.Decision;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.support.Race;
import dev.slidegate.support.Relay;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What instances that meet in one database must not do to each other. */
abstract class TransactionLaws {
  private final DatabaseServer server;
  private final String tables = Instance.newTables();
  private final List<Instance> instances = new CopyOnWriteArrayList<>();

  TransactionLaws(DatabaseServer server) {
    this.server = server;
  }

  @AfterEach
  void stop() {
    instances.forEach(Instance::close);
  }

  private Instance start(int port, Duration timeout) {
    Instance instance = new Instance(server.url(port), tables, timeout);
    instances.add(instance);
    return instance;
  }

  private List<Limiter> three(String limit) {
    Race.sum(3, thread -> start(server.port, Instance.PATIENT).connection.isAvailable() ? 1 : 0);
    assertThat(instances)
        .as("started together on an empty database")
        .hasSize(3)
        .allMatch(instance -> instance.connection.isAvailable());
    return instances.stream().map(instance -> instance.limiter("p", limit)).toList();
  }

  private static long admitted(RateLimiter limiter, IntStream keys) {
    return keys.mapToObj(key -> limiter.tryAcquire("k" + key))
        .peek(decision -> assertThat(decision.reason()).isNotEqualTo(Reason.STORE))
        .filter(Decision::allowed)
        .count();
  }

  private long rows(String table) {
    return server.sql().queryForObject("SELECT COUNT(*) FROM " + tables + table, Long.class);
  }

  @Test
  void oneHotKeyAdmitsExactlyItsLimit() {
    List<Limiter> limiters = three("300/1h");
    assertThat(
            Race.sum(
                24,
                thread ->
                    admitted(limiters.get(thread % 3), IntStream.generate(() -> 0).limit(25))))
        .isEqualTo(300);
  }

  @Test
  void newKeysThatAllAskForAtOnceAdmitOneEachWithNoDeadlock() {
    List<Limiter> limiters = three("1/1h");
    assertThat(
            Race.sum(
                48,
                thread ->
                    admitted(
                        limiters.get(thread % 3),
                        IntStream.range(0, 40).map(call -> 16 * call + thread / 3))))
        .isEqualTo(640);
  }

  @Test
  void keysThatDifferInCaseOrByASpaceAreApart() {
    Limiter limiter = start(server.port, Instance.PATIENT).billed(null, "p", "1/month");
    List<String> keys =
        List.of(
            "ACME",
            "acme",
            "acme ",
            "acm\u00e9",
            "a'); DROP TABLE x; --\0",
            "\uD83D\uDE00".repeat(3000));
    assertThat(keys)
        .allMatch(key -> limiter.tryAcquire(key).allowed())
        .allSatisfy(
            key ->
                assertThat(limiter.history(key, LocalDate.MIN, LocalDate.MAX))
                    .extracting(DailyUsage::used)
                    .containsExactly(1L));
  }

  /** Each round loses another of the replies in a transaction, the commit's among them. */
  @Test
  void aLostReplyNeverCountsACallTwiceOrNotAtAll() throws Exception {
    try (Relay network = new Relay(server.port)) {
      Instance instance = start(network.port(), Duration.ofSeconds(5));
      Limiter limiter = instance.billed(null, "p", "1000/month");
      for (int reply = 0; reply < 4; reply++) {
        soon().until(() -> !limiter.usage("k").degraded());
        network.dropReply(reply);
        assertThat(Rig.admitted(limiter, 5)).isEqualTo(5);
        assertThat(network.hasDropped()).isTrue();
      }
      soon()
          .ignoreExceptions()
          .untilAsserted(
              () -> {
                assertThat(
                        limiter.history("k", LocalDate.MIN, LocalDate.MAX).stream()
                            .mapToLong(DailyUsage::used)
                            .sum())
                    .isEqualTo(20);
                assertThat(limiter.usage("k").rates().get(0).used()).isEqualTo(20);
              });
    }
  }

  @Test
  void expiredRowsGoAndQuotasAndBalancesStay() {
    Instance instance = start(server.port, Instance.PATIENT);
    Limiter brief = instance.limiter("brief", "5/1s");
    Limiter billed = instance.billed(null, "billed", "5/month");
    billed.topUp("k", 7, "payment");
    billed.tryAcquire("k");
    JdbcLink link = (JdbcLink) instance.connection.link();
    long before = rows("keys");
    Race.sum(20, thread -> admitted(brief, IntStream.range(0, 30).map(key -> 20 * key + thread)));
    assertThat(rows("keys")).isGreaterThanOrEqualTo(before + 600);
    link.tidy(1000 * Instant.now().plusSeconds(180).toEpochMilli());
    assertThat(rows("keys")).isLessThanOrEqualTo(before + 2);
    assertThat(billed.usage("k").rates().get(0).used()).isOne();
    assertThat(rows("usage")).isOne();

    link.tidy(1000 * Instant.now().plus(Duration.ofDays(403)).toEpochMilli());
    assertThat(rows("usage")).isZero();
    assertThat(billed.usage("k").credits()).isEqualTo(7);
  }

  @Test
  void anUnreadableRowTouchesNoOtherKeyAndAResetMendsIt() {
    Instance instance = start(server.port, Instance.PATIENT);
    Limiter limiter = instance.limiter("p", "5/1h");
    limiter.tryAcquire("spoilt");
    server
        .sql()
        .update(
            "UPDATE " + tables + "keys SET state = ? WHERE id = ?",
            new byte[] {9, 9},
            KeyRows.Id.of(instance.database.policy("p"), KeyDigests.of("spoilt"), 0).bytes());
    assertThat(limiter.tryAcquire("spoilt").reason()).isEqualTo(Reason.STORE);
    assertThat(Rig.admitted(limiter, 9)).isEqualTo(5);
    limiter.reset("spoilt");
    assertThat(limiter.tryAcquire("spoilt").allowed()).isTrue();
  }
}
