package dev.slidegate.internal.jdbc;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.slidegate.DailyUsage;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Settlement;
import dev.slidegate.internal.fleet.Ledger;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.support.Race;
import dev.slidegate.support.Relay;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Overage, credits and history. */
abstract class BillingLaws {
  private final DatabaseServer server;
  private final ManualTimeSource time = new ManualTimeSource();
  private final String policy = "billed-" + UUID.randomUUID();
  private final List<Instance> instances = new ArrayList<>();

  BillingLaws(DatabaseServer server) {
    this.server = server;
    time.advanceTo(Instant.parse("2027-01-30T12:00:00Z"));
  }

  @AfterEach
  void stop() {
    instances.forEach(Instance::close);
  }

  private Limiter start(String limit) {
    return start(server.port, "slidegate_", limit);
  }

  private Limiter start(int port, String tables, String limit) {
    instances.add(new Instance(server.url(port), tables));
    return instances.get(instances.size() - 1).billed(time, policy, limit);
  }

  /** Reading the usage first waits for the settlements that are on their way. */
  private static List<DailyUsage> history(RateLimiter limiter, String key) {
    assertThat(limiter.usage(key).degraded()).isFalse();
    return limiter.history(key, LocalDate.MIN, LocalDate.MAX);
  }

  private static DailyUsage day(String date, long used, long fromCredits, long overage) {
    return new Ledger.Used(LocalDate.parse(date), used, fromCredits, overage);
  }

  @Test
  void aCallIsPaidFromQuotaThenCreditsThenOverageAndRefundedInReverse() {
    Limiter limiter = start("100/month + 20% overage");
    assertThat(limiter.topUp("k", 30, "a")).isEqualTo(30);
    assertThat(limiter.tryReserve("k", 151).decision().allowed()).isFalse();
    Permit permit = limiter.reserve("k", 150);
    assertThat(history(limiter, "k")).containsExactly(day("2027-01-30", 150, 30, 20));
    assertThat(limiter.tryAcquire("k").retryAfter()).hasHours(36);
    permit.settle(110);
    assertThat(history(limiter, "k")).containsExactly(day("2027-01-30", 110, 10, 0));
    Usage usage = limiter.usage("k");
    assertThat(usage.credits()).isEqualTo(20);
    assertThat(usage.rates())
        .extracting(
            Usage.Rate::limit,
            Usage.Rate::used,
            Usage.Rate::remaining,
            Usage.Rate::overage,
            Usage.Rate::periodStart,
            Usage.Rate::periodEnd)
        .containsExactly(
            tuple(
                100L,
                110L,
                0L,
                0L,
                Instant.parse("2027-01-01T00:00:00Z"),
                Instant.parse("2027-02-01T00:00:00Z")));
  }

  @Test
  void aPrepaidKeyPassesAtOnceAfterATopUpAndASurplusPastItsBalanceIsOverage() {
    Limiter limiter = start("0/month");
    assertThat(limiter.tryAcquire("k").allowed()).isFalse();
    limiter.topUp("k", 5, "a");
    limiter.reserve("k", 2).settle(9);
    assertThat(history(limiter, "k")).containsExactly(day("2027-01-30", 9, 5, 4));
    assertThat(limiter.usage("k").credits()).isZero();
    assertThat(limiter.tryAcquire("k").retryAfter()).isZero();
    assertThat(limiter.topUp("k", 10, "b")).isEqualTo(10);
    assertThat(limiter.topUp("k", -25, "chargeback")).isZero();
  }

  @Test
  void aTopUpThatIsSentManyTimesAtOnceCountsOnce() {
    List<Limiter> limiters = List.of(start("0/month"), start("0/month"), start("0/month"));
    assertThat(Race.sum(12, thread -> limiters.get(thread % 3).topUp("k", 500, "pay_42")))
        .isEqualTo(12 * 500);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> limiters.get(0).topUp("k", 501, "pay_42"))
        .withMessageContaining("pay_42");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> limiters.get(0).topUp("other", 500, "pay_42"));
    assertThat(limiters.get(1).topUp("k", 1, "PAY_42")).isEqualTo(501);
    assertThat(limiters.get(2).usage("other").credits()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"2027-03-27T23:00:00Z, 23, 2027-03-28", "2027-10-30T22:00:00Z, 25, 2027-10-31"})
  void aDayOfAnyLengthIsOneRowAndACallStaysOnTheDayOfItsAdmission(
      Instant midnight, int hours, String date) {
    Limiter limiter = start("1000/month");
    Rig.choose(
        limiter,
        new LimitChoice(null, null, new BillingCalendar(ZoneId.of("Europe/Berlin"), 1, 0)));
    time.advanceTo(midnight);
    limiter.tryAcquire("k");
    time.advance(Duration.ofHours(hours).minusMillis(1));
    Permit less = limiter.reserve("k", 50);
    Permit more = limiter.reserve("k", 50);
    time.advance(Duration.ofMillis(1));
    less.settle(10);
    more.settle(200);
    limiter.tryAcquire("k", 3);
    assertThat(history(limiter, "k"))
        .containsExactly(
            day(date, 211, 0, 0), day(LocalDate.parse(date).plusDays(1).toString(), 3, 0, 0));
  }

  @Test
  void anUnlimitedKeyKeepsItsHistoryAndItsCreditsAndOnlyResetAllClearsThem() {
    Limiter limiter = start("10/month");
    limiter.topUp("k", 5, "a");
    limiter.override("k", "unlimited", null);
    assertThat(Rig.admitted(limiter, 30)).isEqualTo(30);
    limiter.reset("k");
    assertThat(history(limiter, "k")).containsExactly(day("2027-01-30", 30, 0, 0));
    assertThat(limiter.usage("k").credits()).isEqualTo(5);
    instances.get(0).resetAll();
    assertThat(history(limiter, "k")).isEmpty();
    assertThat(limiter.topUp("k", 6, "a")).isEqualTo(6);
  }

  @Test
  void withoutTheSettingsNothingIsSpentAndNothingDeleted() {
    Limiter billed = start("1/month");
    billed.topUp("k", 5, "a");
    Limiter plain = instances.get(0).limiter(time, policy, "1/month", Storage.of(StoreKind.JDBC));
    assertThat(Rig.admitted(plain, 3)).isOne();
    plain.reset("k");
    assertThatIllegalStateException()
        .isThrownBy(() -> plain.topUp("k", 1, "b"))
        .withMessageContaining("has no credits");
    assertThat(Rig.admitted(billed, 9)).isEqualTo(6);
  }

  @Test
  void inAnOutageEachSpendsItsPartOfABalanceWhichIsBookedOnceOnItsDay() {
    try (Relay network = new Relay(server.port)) {
      String tables = Instance.newTables();
      List<Limiter> limiters =
          Stream.generate(() -> start(network.port(), tables, "0/month")).limit(2).toList();
      limiters.forEach(limiter -> limiter.resume("nobody"));
      limiters.get(0).topUp("k", 100, "a");
      limiters.forEach(limiter -> limiter.usage("k"));
      network.cut(true);
      limiters.forEach(
          limiter ->
              soon()
                  .until(
                      () ->
                          limiter.usage("other").degraded()
                              && !limiter.policy().store().isAvailable()));
      assertThatIllegalStateException()
          .isThrownBy(() -> limiters.get(0).topUp("k", 9, "b"))
          .withMessageStartingWith("Not done");
      assertThat(limiters.stream().map(limiter -> Rig.admitted(limiter, 30))).containsOnly(30L);
      time.advance(Duration.ofDays(1));
      assertThat(limiters.stream().map(limiter -> Rig.admitted(limiter, 90))).containsOnly(20L);
      assertThat(limiters.get(0).tryAcquire("unseen").allowed()).isFalse();
      time.advance(Duration.ofDays(1));
      assertThat(limiters.stream().map(limiter -> Rig.admitted(limiter, 90)))
          .as("in the next month")
          .containsOnly(0L);
      network.cut(false);
      soon()
          .ignoreExceptions()
          .untilAsserted(
              () ->
                  assertThat(history(limiters.get(0), "k"))
                      .containsExactly(day("2027-01-30", 60, 60, 0), day("2027-01-31", 40, 40, 0)));
      assertThat(limiters.get(0).usage("k").credits()).isZero();
    }
  }

  @Test
  void aGuessedPlanSpendsNoCreditsAndBooksNoOverage() {
    Limiter limiter = start("10/month + overage");
    limiter.topUp("k", 5, "a");
    Rig.choose(limiter, new LimitChoice(null, null, BillingCalendar.UTC, true, null));
    limiter.reserve("k", 8).settle(30);

    assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.STORE);
    assertThat(limiter.usage("k").credits()).isEqualTo(5);

    Rig.choose(limiter, LimitChoice.NONE);
    limiter.tryAcquire("k", 7);
    assertThat(history(limiter, "k")).containsExactly(day("2027-01-30", 37, 5, 2));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unlimited",
        "5 concurrent",
        "2..5 concurrent",
        "100/1m",
        "100/1m, 2..5 concurrent"
      })
  void aPlanWithoutAQuotaKeepsItsHistoryAndItsCredits(String plan) {
    Limiter limiter = start("10/month");
    limiter.topUp("k", 5, "a");
    Rig.choose(
        limiter,
        new LimitChoice(
            AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit(policy, plan),
            null,
            BillingCalendar.UTC));

    assertThat(limiter.tryAcquire("k", 20).allowed()).isTrue();
    limiter.reserve("k", 9).settle(2);
    limiter.reserve("k", 1).settle(4);
    limiter.charge("k", 10);

    assertThat(limiter.peek("k").allowed()).isTrue();
    assertThat(limiter.usage("k").credits()).isEqualTo(5);
    assertThat(history(limiter, "k")).containsExactly(day("2027-01-30", 36, 0, 0));
    assertThat(limiter.policy().counts().fallbacks()).isZero();
  }

  @Test
  void aNewcomerWaitsForTheUnfinishedCallThatHoldsTheLastCredit() {
    Limiter limiter = start("0/month");
    limiter.topUp("k", 1, "a");
    List<Charge> counted =
        List.of(
            Rig.charges(1, limiter)
                .get(0)
                .until(
                    CallKind.OPEN,
                    new Settlement(ending -> ending.exception() == null ? 1 : 0, true)));
    Supplier<CompletableFuture<Admission>> call =
        () -> instances.get(0).admitter().admit(counted, Await.ASYNC, null);
    Admission first = call.get().join();
    CompletableFuture<Admission> second = call.get();
    soon().until(() -> second.isDone() || limiter.policy().waiting() == 1);

    first.end(Ending.cancelled());

    assertThat(second.orTimeout(30, TimeUnit.SECONDS).join().allowed()).isTrue();
    CompletableFuture<Admission> third = call.get();
    soon().until(() -> limiter.policy().waiting() == 1);
    second.join().end(Ending.of(null, null));
    assertThat(third.orTimeout(30, TimeUnit.SECONDS).join().reason()).isEqualTo(Reason.COST);
  }

  private static void cut(Relay network, Limiter limiter) {
    network.cut(true);
    soon()
        .until(() -> limiter.usage("other").degraded() && !limiter.policy().store().isAvailable());
  }

  @Test
  void inAnOutageAKeyWithoutRatesPassesAndIsBooked() {
    try (Relay network = new Relay(server.port)) {
      Limiter limiter = start(network.port(), "slidegate_", "10/1m");
      limiter.override("k", "unlimited", null);
      cut(network, limiter);

      assertThat(Rig.admitted(limiter, 30)).isEqualTo(30);

      network.cut(false);
      soon()
          .ignoreExceptions()
          .untilAsserted(
              () -> assertThat(history(limiter, "k")).containsExactly(day("2027-01-30", 30, 0, 0)));
    }
  }

  @Test
  void aRaiseThatEndsInAnOutageLeavesNoRoomBehind() {
    try (Relay network = new Relay(server.port)) {
      Limiter limiter = start(network.port(), Instance.newTables(), "10/month");
      limiter.override("k", "unlimited", Duration.ofHours(1));
      limiter.tryAcquire("k", 4);
      cut(network, limiter);
      time.advance(Duration.ofHours(2));

      assertThat(Rig.admitted(limiter, 30)).isEqualTo(6);
    }
  }

  @Test
  void aHistoryAndATopUpComeAfterTheInstancesOwnSettlements() {
    try (Relay network = new Relay(server.port)) {
      Limiter limiter = start(network.port(), "slidegate_", "0/month");
      limiter.topUp("k", 100, "a");
      Permit first = limiter.reserve("k", 40);
      Permit second = limiter.reserve("k", 40);
      network.roundTrip(Duration.ofMillis(10));

      limiter.charge("other", 1);
      first.settle(10);
      assertThat(limiter.history("k", today(), today()))
          .containsExactly(day("2027-01-30", 50, 50, 0));
      limiter.charge("other", 1);
      second.settle(10);
      assertThat(limiter.topUp("k", -100, "chargeback")).isZero();
      assertThat(limiter.usage("k").credits()).isZero();
    }
  }

  @Test
  void aCleanStopBooksAllSettlementsThatAreUnderWay() {
    try (Relay network = new Relay(server.port)) {
      Limiter limiter = start(network.port(), "slidegate_", "100000/month");
      List<Permit> open =
          Stream.generate(() -> limiter.reserveAsync("k", 10)).limit(2000).toList().stream()
              .map(CompletableFuture::join)
              .toList();
      network.roundTrip(Duration.ofMillis(25));

      open.forEach(permit -> permit.settle(3));
      instances.remove(0).close();

      assertThat(history(start("100000/month"), "k"))
          .containsExactly(day("2027-01-30", 6000, 0, 0));
    }
  }

  @Test
  void aStopInAnOutageLogsAllThatIsNotBooked() {
    try (Relay network = new Relay(server.port);
        Warnings log = new Warnings()) {
      Limiter limiter = start(network.port(), Instance.newTables(), "1000/month");
      Permit less = limiter.reserve("k", 50);
      Permit more = limiter.reserve("k", 50);
      cut(network, limiter);
      less.settle(10);
      more.settle(57);
      limiter.tryAcquire("ended", 3);
      limiter.reserve("open", 5);
      instances.remove(0).close();

      assertThat(log.toString())
          .contains(
              "book -40 permits of key \"k\" on 2027-01-30",
              "book 7 permits of key \"k\" on 2027-01-30",
              "book 3 permits of key \"ended\" on 2027-01-30",
              "book 5 permits of key \"open\" on 2027-01-30");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void anyCourseOfEventsAgreesWithABruteForceLedger(int seed) {
    Random random = new Random(seed);
    Limiter limiter = start("60/month + 20 overage");
    BruteForceLedger model = new BruteForceLedger();
    model.quota = 60;
    model.overage = 20;
    List<LongConsumer> open = new ArrayList<>();
    time.advanceTo(Instant.parse("2027-01-31T23:30:00Z"));
    for (int step = 0; step < 250; step++) {
      BruteForceLedger.Call call = new BruteForceLedger.Call(step, today());
      long cost = 1L + random.nextInt(20);
      int action = random.nextInt(40);
      String where = "step %d, action %d, cost %d".formatted(step, action, cost);
      if (action < 18) {
        Permit permit = action < 6 ? null : limiter.tryReserve("k", cost);
        boolean allowed =
            (permit == null ? limiter.tryAcquire("k", cost) : permit.decision()).allowed();
        assertThat(allowed).as(where).isEqualTo(model.fits(cost, today()));
        model.add(call, allowed ? cost : 0);
        if (allowed && permit != null) {
          open.add(
              real -> {
                permit.settle(real);
                model.add(call, real - cost);
                model.refund(call, cost - real);
              });
        }
      } else if (action < 28 && !open.isEmpty()) {
        open.remove(random.nextInt(open.size())).accept(cost - 1);
      } else if (action == 28) {
        limiter.charge("k", cost);
        model.add(call, cost);
      } else if (action > 28 && action < 34) {
        model.balance = Math.max(0, model.balance + 3 * cost - 15);
        assertThat(limiter.topUp("k", 3 * cost - 15, "payment " + step))
            .as(where)
            .isEqualTo(model.balance);
      } else if (action == 34) {
        limiter.reset("k");
        model.reset(today());
      } else if (action == 35 || action == 36) {
        model.quota = 30L * random.nextInt(4);
        model.overage = 20L * random.nextInt(3);
        Rig.changeLimit(
            limiter,
            model.quota
                + "/month"
                + (model.overage == 0 ? "" : " + " + model.overage + " overage"));
      } else if (action > 36) {
        // Over a midnight with calls open, or with none to the last minutes of this day or month.
        if (LocalTime.ofInstant(now(), ZoneOffset.UTC).getHour() == 23) {
          time.advance(Duration.ofMinutes(40));
        } else {
          open.forEach(end -> end.accept(cost));
          open.clear();
          LocalDate next = random.nextBoolean() ? today() : YearMonth.from(today()).atEndOfMonth();
          time.advanceTo(next.atTime(23, 30).toInstant(ZoneOffset.UTC));
        }
      }
      Usage usage = limiter.usage("k");
      assertThat(usage.credits()).as(where).isEqualTo(model.balance).isNotNegative();
      assertThat(usage.rates().get(0).used())
          .as(where)
          .isEqualTo(model.count(today(), BruteForceLedger.Source.values()));
      assertThat(usage.rates().get(0).overage())
          .as(where)
          .isEqualTo(model.count(today(), BruteForceLedger.Source.OVERAGE));
    }
    assertThat(history(limiter, "k")).hasSizeGreaterThan(5).isEqualTo(model.history());
  }

  private Instant now() {
    return Instant.EPOCH.plusNanos(time.nanos());
  }

  private LocalDate today() {
    return LocalDate.ofInstant(now(), ZoneOffset.UTC);
  }
}
