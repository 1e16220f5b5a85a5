package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.RateParser;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Overrides;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.support.App;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.core.io.ClassPathResource;

/** Several instances on one Redis, on real clocks. */
@ExtendWith(NeedsRedis.class)
class SharedStateTest {
  private static final String LIMIT = "10/1h, 100/month, 50 concurrent";
  private static final Duration HOUR = Duration.ofHours(1);
  private static final PerKeySettings PER_KEY =
      new PerKeySettings(
          new PerKeySettings.Ban(RateParser.parse("2/1h").rates().get(0), HOUR.toNanos()),
          List.of(80),
          false,
          HOUR.toNanos(),
          false);

  private final RedisServer server = new RedisServer().start();
  private final Queue<Object> events = new ConcurrentLinkedQueue<>();
  private final Deque<AutoCloseable> started = new ArrayDeque<>(List.of(server));

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  private Limiter start(String limit) {
    Instance instance =
        new Instance(
            Instance.Client.LETTUCE, server.configuration(), "shop", Duration.ofSeconds(3));
    Registry registry =
        Rig.registry(
            Clocks.system(), instance.sharedTables(), events::add, MemoryBudget.defaultBytes());
    Stream.of(instance, registry).forEach(started::push);
    PolicySettings plain = PolicySettings.plain("api", limit, StoreKind.REDIS);
    return registry.add(
        new PolicySettings(
            "api",
            plain.algorithm(),
            plain.limit(),
            Tiers.NONE,
            Mode.ENFORCE,
            plain.waiting(),
            plain.storage(),
            PER_KEY),
        unused -> new PlainKeys());
  }

  private static void changeFleet(Limiter limiter, String limit) {
    Policy policy = limiter.policy();
    Limit parsed = policy.settings().algorithm().limit("api", limit);
    policy.live().changeFleet(change -> change.withLimit(parsed), "ops");
  }

  private static String state(Limiter limiter) {
    Policy policy = limiter.policy();
    return "%s; %s; %s; %s"
        .formatted(
            policy.limit(policy.settings(), "raised", LimitChoice.NONE),
            limiter.inspect("paused").next().cause(),
            limiter.inspect("banned").next().cause(),
            policy.settings().limit());
  }

  @Test
  void whatOneInstanceChangesHoldsOnAllOnALaterOneAndThroughAnOutage() {
    List<Limiter> fleet = new ArrayList<>(List.of(start(LIMIT), start(LIMIT), start(LIMIT)));
    Limiter one = fleet.get(0);
    one.override("raised", "500/month, 7 concurrent", null);
    one.pause("paused", HOUR);
    IntStream.range(0, 12).forEach(call -> one.tryAcquire("banned"));
    changeFleet(one, "20/1h, 200/month, 9 concurrent");
    String expected =
        "20/1h, 500/month, 7 concurrent; PAUSED; BANNED; 20/1h, 200/month, 9 concurrent";

    assertThat(state(one)).isEqualTo(expected);
    RedisServer.soon()
        .atMost(Duration.ofSeconds(RedisServer.THOROUGH ? 1 : 60))
        .until(
            () ->
                fleet.stream()
                    .map(Limiter::policy)
                    .allMatch(
                        each ->
                            each.closed().rows().size() == 2
                                && each.live().onFleet().limit() != null));
    fleet.add(start(LIMIT));
    assertThat(fleet).extracting(SharedStateTest::state).containsOnly(expected);
    assertThat(fleet.stream().map(each -> each.labelled("alice").label()).distinct()).hasSize(1);

    server.kill();
    assertThatIllegalStateException()
        .isThrownBy(() -> one.resume("paused"))
        .withMessageContaining("Not done");
    assertThatIllegalStateException().isThrownBy(() -> one.override("raised", "1/month", null));
    assertThat(fleet).extracting(SharedStateTest::state).containsOnly(expected);
    assertThat(one.usage("banned").degraded()).isTrue();
  }

  @Test
  void aBanDuringAnOutageIsSharedAfterwardsAndLabelsOutliveALostRedis() {
    Limiter one = start("1/1h");
    String label = one.labelled("k").label();
    server.kill();
    RedisServer.soon()
        .until(() -> !one.tryAcquire("k").allowed() && one.usage("k").closedUntil() != null);

    server.start();
    RedisServer.soon()
        .until(
            () ->
                server
                    .call("ZRANGE shop|v1||{tables} 0 -1")
                    .matches("(?s)(?=.*banned)(?=.*label-secret).*"));

    Limiter later = start("1/1h");
    assertThat(later.policy().closed().rows()).extracting(Row::label).containsExactly(label);
    assertThat(later.labelled("k").label()).isEqualTo(label);
  }

  @Test
  void anOverrideEndsOnTimeEverywhere() {
    Limiter one = start("1/1h");
    Limiter other = start("1/1h");
    Instant before = Instant.now();
    one.override("k", "9/1h", HOUR);
    Instant after = Instant.now();
    one.override("brief", "9/1h", Duration.ofMillis(300));
    RedisServer.soon()
        .until(() -> other.peek("k").limit() == 9 && other.peek("brief").limit() == 1);

    Row override = other.policy().overrides().listed().get(0).row();
    assertThat(other.policy().wallClock().instant(override.untilNanos()))
        .isBetween(before.plus(HOUR).minusSeconds(1), after.plus(HOUR).plusSeconds(5));
    RedisServer.soon().until(() -> one.peek("brief").limit() == 1);
  }

  @Test
  void aDeployEndsAFleetChangeAndARollbackDoesNotReviveIt() {
    Limiter old = start("10/1h");
    changeFleet(old, "99/1h");
    old.policy().live().changeFleet(change -> change.withMode(Mode.SHADOW), null);

    Limiter deployed = start("20/1h");
    assertThat(deployed.policy().settings())
        .extracting(now -> now.limit().toString(), PolicySettings::mode)
        .containsExactly("20/1h", Mode.SHADOW);
    RedisServer.soon().until(() -> old.peek("k").limit() == 10);
    assertThat(start("10/1h").peek("k").limit()).isEqualTo(10);

    Rig.changeLimit(old, "5/1h");
    changeFleet(deployed, "30/1h");
    RedisServer.soon().until(() -> old.policy().live().onFleet().limit() != null);
    assertThat(List.of(old.peek("k").limit(), deployed.peek("k").limit())).containsExactly(5L, 30L);
  }

  @Test
  void aDecisionIsStillOneRequestAndNoKeyIsStoredInClear() {
    Limiter limiter = start("10/1h");
    limiter.override("secret-one", "900/1h", null);
    limiter.pause("secret-two", HOUR);
    server.call("CONFIG RESETSTAT");

    IntStream.range(0, 50)
        .forEach(call -> List.of("secret-one", "secret-two").forEach(limiter::tryAcquire));

    // Each look at the tables is one call that runs ZRANGEBYLEX twice, and no decision here does.
    String calls = server.call("INFO commandstats");
    assertThat(calls(calls, "evalsha") - calls(calls, "zrangebylex") / 2).isEqualTo(50);
    assertThat(server.call("ZRANGE shop|v1||{tables} 0 -1"))
        .contains("900/1h")
        .doesNotContain("secret-");
  }

  private static long calls(String statistics, String command) {
    Matcher count = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)").matcher(statistics);
    return count.find() ? Long.parseLong(count.group(1)) : 0;
  }

  @Test
  void thirtyTwoThreadsOnTwoInstancesCrossAThresholdOnce() {
    List<Limiter> fleet = List.of(start("1000/month"), start("1000/month"));

    assertThat(Race.sum(32, thread -> Rig.admitted(fleet.get(thread % 2), 30))).isEqualTo(960);

    RedisServer.soon().during(Duration.ofMillis(500)).until(() -> events.size() == 1);
    assertThat(((ThresholdReachedEvent) events.remove()).percent()).isEqualTo(80);
  }

  @Test
  void anInstanceThatTheLogHasLeftBehindReadsAllRowsAfresh() {
    Limiter one = start("1/1h");
    one.override("gone", "2/1h", null);
    byte[] tables = "shop|v1||{tables}".getBytes(StandardCharsets.UTF_8);
    server.with(
        jedis ->
            jedis.zrem(
                tables,
                jedis.zrange(tables, 0, -1).stream()
                    .filter(
                        member ->
                            member[0] == 'z'
                                || new String(member, StandardCharsets.UTF_8)
                                    .contains("overrides/api"))
                    .toArray(byte[][]::new)));
    Limiter other = start("1/1h");
    Race.sum(
        20,
        thread -> {
          IntStream.range(0, 110).forEach(key -> other.override(thread + "-" + key, "3/1h", null));
          return 0;
        });

    assertThat(start("1/1h").policy().overrides().listed()).hasSize(2200);
    RedisServer.soon().until(() -> one.policy().overrides().listed().size() == 2200);
    assertThat(one.peek("gone").limit()).isOne();
  }

  @Test
  void theStoredTablesAreRead() throws IOException {
    new ClassPathResource("tables-1.txt", getClass())
        .getContentAsString(StandardCharsets.UTF_8)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .forEach(
            hex ->
                server.with(
                    jedis ->
                        jedis.zadd(
                            "shop|v1||{tables}".getBytes(StandardCharsets.UTF_8),
                            0,
                            HexFormat.of().parseHex(hex))));

    Limiter limiter = start(LIMIT);

    assertThat(state(limiter)).isEqualTo("20/1h, 500/month; PAUSED; BANNED; 20/1h");
    assertThat(limiter.policy().overrides().listed())
        .map(Overrides.Listed::row)
        .extracting(Row::label, Row::note, Row::by)
        .containsExactly(
            org.assertj.core.groups.Tuple.tuple(
                limiter.labelled("raised").label(), "Überziehung", "ops"));
  }

  @Test
  void anApplicationSharesItsStateThroughItsOwnRedis() {
    try (App app =
        new App(
            server.properties()
                + "slidegate.redis.prefix=shop\nslidegate.store=redis\nslidegate.redis.timeout=5s\nslidegate.policies.api.limit=1/1h")) {
      app.limiter("api").pause("k", HOUR);
    }

    assertThat(start("1/1h").usage("k").closedUntil()).isNotNull();
  }

  @Test
  void removingAnOutdatedRowSparesANewerOne() {
    try (Instance instance = new Instance(server, "shop");
        Fleet fleet = Fleet.join(instance.connection, StoreClock.OWN, Clocks.system())) {
      SharedTable table = fleet.state().table("api", "changes", 2);
      Row older = new Row("limit", "5/1s", Row.FOREVER, false, "limit", "1/1s", null);
      Row newer = new Row("limit", "6/1s", Row.FOREVER, false, "limit", "1/1s", null);
      table.put(newer, false).join();

      table.removeIfUnchanged(older).join();
      assertThat(table.copy().rows()).containsExactly(newer);
      table.removeIfUnchanged(newer).join();
      assertThat(table.copy().rows()).isEmpty();
    }
  }
}
