package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.time.Daemons;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What three instances do while their shared store is lost, and when it comes back. */
public abstract class OutageLaws {
  private final String policy = "outage-" + UUID.randomUUID();
  private final ManualTimeSource time = new ManualTimeSource();
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final List<Limiter> instances = new ArrayList<>();

  /** A store that no instance outside this test has joined. */
  public interface Server extends AutoCloseable {
    /** Another instance's connection. */
    Connection connect();

    /** It cannot be reached, and keeps its data. */
    void lose();

    void recover();

    /** It has lost all its data. */
    void empty();
  }

  private Server server;

  protected abstract Server newServer();

  @BeforeEach
  void startServer() {
    server = newServer();
    started.push(server);
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  private static ConditionFactory soon() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(20));
  }

  private Limiter start(String name, String limit, OnStoreFailure onFailure) {
    Connection connection = server.connect();
    Registry registry =
        Rig.registry(
            time,
            (kind, unused, clock) -> Fleet.join(connection, new StoreClock(time, time), time),
            MemoryBudget.defaultBytes());
    started.push(connection);
    started.push(registry);
    PolicySettings plain = PolicySettings.plain(name, limit, connection.backend().kind());
    Limiter limiter =
        registry.add(
            new PolicySettings(
                name,
                plain.algorithm(),
                plain.limit(),
                plain.tiers(),
                plain.mode(),
                plain.waiting(),
                new Storage(plain.storage().kind(), 1000, onFailure, 0),
                plain.perKey()),
            unused -> new PlainKeys());
    instances.add(limiter);
    return limiter;
  }

  private void startThree(String limit, OnStoreFailure onFailure) {
    IntStream.range(0, 3).forEach(unused -> start(policy, limit, onFailure));
    // A write is followed by a read of the tables, and so of who is alive.
    instances.forEach(limiter -> limiter.resume("nobody"));
  }

  private void lose() {
    server.lose();
    instances.forEach(
        limiter -> Daemons.named("test").newThread(() -> limiter.usage("other")).start());
    instances.forEach(
        limiter ->
            soon()
                .until(
                    () ->
                        limiter.usage("other").degraded()
                            && !limiter.policy().store().isAvailable()));
  }

  private void recover() {
    server.recover();
    instances.forEach(limiter -> soon().until(() -> !limiter.usage("other").degraded()));
  }

  private List<Long> flood(int calls) {
    return instances.stream().map(limiter -> Rig.admitted(limiter, calls)).toList();
  }

  private long used() {
    return instances.get(0).usage("k").rates().get(0).used();
  }

  @Test
  void trafficThatIsSpreadOverTheFleetGetsAboutTheLimit() {
    startThree("100/1s", OnStoreFailure.SHARE);
    IntStream.range(0, 99).forEach(call -> instances.get(call % 3).tryAcquire("k"));
    lose();
    time.advance(Duration.ofSeconds(2));

    assertThat(flood(200)).allMatch(each -> each >= 34 && each <= 36);
  }

  @Test
  void underLocalEachInstanceAllowsTheWholeLimit() {
    startThree("100/1s", OnStoreFailure.LOCAL);
    lose();

    assertThat(flood(200)).containsOnly(100L);
  }

  @Test
  void aClientOfOneInstanceKeepsItsWholeLimitThere() {
    startThree("100/1s, 6 concurrent", OnStoreFailure.SHARE);
    Rig.admitted(instances.get(0), 5);
    time.advance(Duration.ofSeconds(30));
    lose();

    assertThat(flood(200)).containsExactly(100L, 34L, 34L);
    assertThat(
            IntStream.range(0, 6)
                .filter(call -> instances.get(1).tryReserve("other", 1).decision().allowed()))
        .hasSize(2);
  }

  @Test
  void ofAQuotaEachAllowsItsPartOfWhatWasLeftAndAllIsChargedAfterwards() {
    startThree("1000/month", OnStoreFailure.SHARE);
    IntStream.range(0, 70).forEach(call -> instances.get(call % 3).tryAcquire("k", 10));
    instances.forEach(limiter -> limiter.usage("k"));
    lose();

    List<Long> admitted = flood(400);
    assertThat(admitted).allMatch(each -> each >= 100 && each <= 106);
    assertThat(instances.get(0).tryAcquire("k").retryAfter()).hasMinutes(1);
    recover();
    soon().until(this::used, used -> used == 700 + admitted.stream().mapToLong(each -> each).sum());
    assertThat(flood(1)).containsOnly(0L);
  }

  @Test
  void aRefundThatMeetsAnOutageIsMadeAfterwards() {
    Limiter limiter = start(policy, "1000/month", OnStoreFailure.SHARE);
    Permit open = limiter.reserve("k", 900);
    lose();
    open.settle(20);
    recover();

    soon().until(this::used, used -> used == 20);
  }

  @Test
  void aWriteThatIsNotDoneNeverTakesEffect() {
    Limiter limiter = start(policy, "3/1h", OnStoreFailure.SHARE);
    lose();
    Rig.admitted(limiter, 2);

    assertThat(
            Stream.<Runnable>of(
                () -> limiter.pause("k", Duration.ofHours(1)),
                () -> limiter.override("k", "9/1h", null),
                () -> limiter.reset("k")))
        .allSatisfy(
            write ->
                assertThatIllegalStateException()
                    .isThrownBy(write::run)
                    .withMessageStartingWith("Not done"));
    recover();
    soon().until(this::used, used -> used == 2);
    assertThat(Rig.admitted(limiter, 5)).isOne();
  }

  @Test
  void aStoreThatComesBackEmptyGetsItsRowsBackAndTheLossIsReported() {
    startThree("3/1h", OnStoreFailure.DENY);
    Limiter first = instances.get(0);
    first.pause("paused", Duration.ofHours(1));
    first.override("k", "9/1h", null);
    first
        .policy()
        .live()
        .changeFleet(
            change -> change.withLimit(first.policy().settings().algorithm().limit(policy, "5/1h")),
            "ada");

    server.empty();
    soon().until(() -> first.usage("k") != null && !first.policy().audit().entries().isEmpty());
    soon()
        .ignoreExceptions()
        .until(
            () -> {
              first.resume("nobody");
              return true;
            });
    Limiter newcomer = start(policy, "3/1h", OnStoreFailure.DENY);
    assertThat(newcomer.usage("paused").closedUntil()).isNotNull();
    assertThat(newcomer.peek("k").limit()).isEqualTo(9);
    assertThat(newcomer.peek("other").limit()).isEqualTo(5);
    soon()
        .untilAsserted(
            () ->
                assertThat(newcomer.policy().audit().entries())
                    .singleElement()
                    .asString()
                    .contains("came back empty"));
  }

  @Test
  void respellingAPolicyChangesNothing() {
    Limiter before = start("my-api", "5/month", OnStoreFailure.DENY);
    Rig.admitted(before, 3);
    before.pause("paused", Duration.ofHours(1));

    Limiter after = start("myApi", "5/month", OnStoreFailure.DENY);
    assertThat(after.usage("paused").closedUntil()).isNotNull();
    assertThat(Rig.admitted(after, 5)).isEqualTo(2);
    after.resume("paused");
    soon().until(() -> before.usage("paused").closedUntil() == null);
  }
}
