package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Settlement;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.OpenCalls;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What reservations, calendars and places do on every store. A store's test extends this. */
public abstract class MeteredLaws {
  private static final Path TRACE = Path.of("../../shared/data/llm-trace.csv");

  protected Rig rig;

  /** A registry whose store follows the rig's manual clock. */
  protected abstract Rig newRig();

  /** How many random timelines each property is tried on. */
  protected abstract int seeds();

  @BeforeEach
  final void openRig() {
    rig = newRig();
  }

  @AfterEach
  final void closeRig() {
    rig.close();
  }

  private static long used(RateLimiter limiter, int part) {
    return limiter.usage("k").rates().get(part).used();
  }

  @ParameterizedTest
  @EnumSource
  void aPermitEndsOnceAtItsRealCost(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "100/1h, 1000/month");
    Permit less = limiter.reserve("k", 60);
    less.settle(0);
    less.settle(50);
    less.close();
    assertThat(List.of(used(limiter, 0), used(limiter, 1))).containsOnly(0L);

    Permit more = limiter.reserve("k", 60);
    more.settle(130);
    more.close();
    assertThat(List.of(used(limiter, 0), used(limiter, 1))).containsOnly(130L);
    assertThat(limiter.usage("k").rates().get(0).remaining()).isZero();

    Permit refused = limiter.tryReserve("k", 0);
    refused.settle(500);
    assertThat(refused.decision().reason()).isEqualTo(Reason.LIMIT);
    assertThat(used(limiter, 1)).isEqualTo(130);
  }

  @Test
  void anEstimateOfZeroLetsACallerPayAfterwards() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "100/1m");
    limiter.reserve("k", 0).settle(99);
    limiter.reserve("k", 0).settle(40);

    assertThat(limiter.tryReserve("k", 0).decision().retryAfter()).hasMinutes(1);
    assertThat(limiter.tryAcquire("k", 0).allowed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 1_000_000_000_001L, Long.MIN_VALUE, Long.MAX_VALUE})
  void anAbsurdCostThrowsAndFreesNothing(long cost) {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_LOG, "100/1m, 1 concurrent");
    Permit permit = limiter.reserve("k", 70);

    assertThatIllegalArgumentException().isThrownBy(() -> limiter.reserve("k", cost));
    assertThatIllegalArgumentException().isThrownBy(() -> limiter.charge("k", cost));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> permit.settle(cost))
        .withMessageContaining("from 0 to");
    permit.settle(0);

    assertThat(List.of(used(limiter, 0), used(limiter, 1))).containsExactly(70L, 0L);
  }

  @ParameterizedTest
  @CsvSource({
    "TOKEN_BUCKET, 61",
    "LEAKY_BUCKET, 120",
    "FIXED_WINDOW, 60",
    "SLIDING_WINDOW, 60",
    "SLIDING_LOG, 60"
  })
  void aDebtIsBounded(Algorithm algorithm, long seconds) {
    Limiter limiter = rig.limiter(algorithm, "60/1m");
    limiter.charge("k", Rate.MAX_COUNT);
    limiter.charge("k", Rate.MAX_COUNT);

    assertThat(limiter.tryAcquire("k").retryAfter()).hasSeconds(seconds);
    rig.advance(seconds + "s");
    assertThat(limiter.tryAcquire("k").allowed()).isTrue();
  }

  /** A double stops counting single permits at 2^53. Each charge stands for many of the largest. */
  @ParameterizedTest
  @CsvSource({"SLIDING_WINDOW, 1", "SLIDING_LOG, 1", "SLIDING_WINDOW, 70", "SLIDING_LOG, 70"})
  void singlePermitsStillCountAfterHugeSums(Algorithm algorithm, int secondsApart) {
    Limiter limiter = rig.limiter(algorithm, "1000/1m");
    for (int round = 0; round < 20; round++) {
      limiter.policy().store().charge("k", limiter.policy().settings().limit(), 1L << 50);
      rig.advance(secondsApart * 500 + "ms");
      limiter.charge("k", 1);
      rig.advance(secondsApart * 500 + "ms");
    }
    for (int call = 0; call < 4; call++) {
      limiter.charge("k", 1);
      rig.advance("25s");
    }

    assertThat(used(limiter, 0)).isEqualTo(2);
    assertThat(limiter.tryAcquire("k", 998).allowed()).isTrue();
    assertThat(limiter.tryAcquire("k").retryAfter()).hasSeconds(10);
  }

  @ParameterizedTest
  @CsvSource({"FIXED_WINDOW, 100/1d", "SLIDING_LOG, 100 per calendar day"})
  void afterTheTurnASurplusGoesToTheNewPeriodAndARefundNowhere(Algorithm algorithm, String limit) {
    Limiter limiter = rig.limiter(algorithm, limit);
    Permit less = limiter.reserve("k", 50);
    Permit more = limiter.reserve("k", 50);
    rig.advance("1d");
    limiter.tryAcquire("k", 30);

    less.settle(0);
    more.settle(60);

    assertThat(used(limiter, 0)).isEqualTo(40);
  }

  /**
   * The model replays every call at its present cost, so a refund is as if that much never came.
   */
  @ParameterizedTest
  @EnumSource
  void reservationsInAnyOrderAgreeWithTheModel(Algorithm algorithm) {
    boolean exact = algorithm == Algorithm.SLIDING_LOG || algorithm == Algorithm.FIXED_WINDOW;
    int admitted = 0;
    for (int seed = 0; seed < seeds(); seed++) {
      Random random = new Random(seed);
      Limiter limiter = rig.limiter(algorithm, "100/10s, 4 concurrent");
      BruteForce model = new BruteForce(algorithm, 100, Duration.ofSeconds(10));
      List<Consumer<Long>> open = new ArrayList<>();
      for (int step = 0; step < 200; step++) {
        String where = "seed %d, step %d".formatted(seed, step);
        rig.advance(100 * random.nextInt(random.nextInt(10) == 0 ? 120 : 12) + "ms");
        long now = rig.time.nanos();
        long cost = random.nextInt(40);
        int action = random.nextInt(20);
        if (action < 10) {
          Permit permit = limiter.tryReserve("k", cost);
          boolean fits = model.hasRoom(Math.max(1, cost), now) && open.size() < 4;
          assertThat(permit.decision().allowed()).as(where).isIn(fits, exact && fits);
          if (permit.decision().allowed()) {
            admitted++;
            BruteForce.Call call = model.add(cost, now);
            open.add(real -> end(permit, call, real, model));
          }
        } else if (action < 18 && !open.isEmpty()) {
          open.remove(random.nextInt(open.size())).accept(random.nextInt(4) == 0 ? null : cost);
        } else if (action == 18 && model.used(now) < 60) {
          limiter.charge("k", cost);
          model.add(cost, now);
        } else if (action == 19 && random.nextBoolean()) {
          limiter.reset("k");
          model.reset();
        }
        long expected = model.used(now);
        assertThat(used(limiter, 0))
            .as(where)
            .isBetween(expected, exact ? expected : Long.MAX_VALUE);
        assertThat(used(limiter, 1)).as(where).isEqualTo(open.size());
      }
    }
    assertThat(admitted).isGreaterThan(20 * seeds());
  }

  /** The model has no bound on a bucket's debt, so a surplus that would reach it is left out. */
  private void end(Permit permit, BruteForce.Call call, Long real, BruteForce model) {
    long now = rig.time.nanos();
    if (real == null || (real > call.cost && model.used(now) > 100)) {
      permit.close();
    } else {
      permit.settle(real);
      model.add(Math.max(0, real - call.cost), now);
      call.cost = Math.min(call.cost, real);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1/month, UTC, 1, 2027-01-31T23:59:59Z, 2027-02-01T00:00:00Z",
    "1/month, UTC, 1, 2027-12-01T00:00:00Z, 2028-01-01T00:00:00Z",
    "1/month, UTC, 31, 2027-01-31T00:00:00Z, 2027-02-28T00:00:00Z",
    "1/month, UTC, 31, 2028-02-28T12:00:00Z, 2028-02-29T00:00:00Z",
    "1/month, UTC, 29, 2028-02-29T00:00:00Z, 2028-03-29T00:00:00Z",
    "1/month, UTC, 31, 2027-04-30T00:00:00Z, 2027-05-31T00:00:00Z",
    "1/month, Asia/Kolkata, 15, 2027-01-14T18:29:00Z, 2027-01-14T18:30:00Z",
    "1 per calendar week, Europe/Berlin, 1, 2027-03-22T12:00:00Z, 2027-03-28T22:00:00Z",
    "1 per calendar day, Europe/Berlin, 1, 2027-03-27T23:00:00Z, 2027-03-28T22:00:00Z",
    "1 per calendar day, Europe/Berlin, 1, 2027-10-30T22:00:00Z, 2027-10-31T23:00:00Z",
    "1 per calendar day, America/Santiago, 1, 2026-09-05T04:00:00Z, 2026-09-06T04:00:00Z",
    "1 per calendar day, America/Santiago, 1, 2026-09-06T04:00:00Z, 2026-09-07T03:00:00Z",
    "1 per calendar day, America/Santiago, 1, 2026-04-04T03:00:00Z, 2026-04-05T04:00:00Z",
    "1 per calendar day, America/Santiago, 1, 2026-04-05T03:30:00Z, 2026-04-05T04:00:00Z"
  })
  void aCalendarTurnsAtMidnightInItsZone(
      String limit, ZoneId zone, int billingDay, Instant now, Instant turn) {
    Limiter limiter = rig.limiter(Algorithm.TOKEN_BUCKET, limit);
    Rig.choose(limiter, new LimitChoice(null, null, new BillingCalendar(zone, billingDay, 0)));
    rig.time.advanceTo(now);

    assertThat(Rig.admitted(limiter, 2)).isOne();
    assertThat(limiter.tryAcquire("k").retryAfter()).isEqualTo(Duration.between(now, turn));
    assertThat(limiter.usage("k").rates().get(0).resetAfter())
        .isEqualTo(Duration.between(now, turn));
    rig.time.advanceTo(turn.minusMillis(1));
    assertThat(Rig.admitted(limiter, 1)).isZero();
    rig.time.advanceTo(turn);
    assertThat(Rig.admitted(limiter, 2)).isOne();
  }

  @Test
  void aCalendarThatChangesInMidMonthFreesNothing() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "2/month");
    rig.time.advanceTo(Instant.parse("2027-01-15T00:00:00Z"));
    assertThat(Rig.admitted(limiter, 3)).isEqualTo(2);

    Rig.choose(
        limiter,
        new LimitChoice(null, null, new BillingCalendar(ZoneId.of("America/Santiago"), 1, 0)));
    assertThat(limiter.tryAcquire("k").retryAfter()).hasDays(17);
    rig.time.advanceTo(Instant.parse("2027-02-01T00:00:00Z"));
    limiter.policy().store().sweep();
    assertThat(Rig.admitted(limiter, 3)).isEqualTo(2);

    rig.advance("3h"); // Santiago's own 1 February.
    assertThat(limiter.tryAcquire("k").retryAfter()).hasDays(28);
  }

  @Test
  void aMomentOnAnotherLimitDoesNotWipeAMonth() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "5/month");
    assertThat(Rig.admitted(limiter, 6)).isEqualTo(5);
    Rig.changeLimit(limiter, "9/1s");
    limiter.tryAcquire("k");
    rig.advance("1d");
    limiter.policy().store().sweep();
    Rig.changeLimit(limiter, "6/month");

    assertThat(Rig.admitted(limiter, 3)).isOne();
  }

  @Test
  void aCallTakesOnePlaceWhateverItsCostAndAResetFreesNone() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "100/1m, 2 concurrent");
    assertThat(Rig.admitted(limiter, 5)).as("calls that end at once").isEqualTo(5);
    Permit first = limiter.reserve("k", 0);
    limiter.reserve("k", 50);

    assertThat(limiter.tryReserve("k", 1).decision())
        .extracting(Decision::reason, Decision::retryAfter, Decision::limit)
        .containsExactly(Reason.QUEUE, Duration.ofSeconds(1), 2L);
    assertThat(limiter.policy().counts().rejections(Cause.CONCURRENT)).isOne();
    assertThat(used(limiter, 0)).as("the refusal cost nothing").isEqualTo(55);
    limiter.reset("k");
    assertThat(Rig.admitted(limiter, 1)).isZero();
    assertThat(limiter.policy().local().openCalls().inFlight()).isEqualTo(2);

    first.close();
    assertThat(limiter.tryReserve("k", 7).decision().remaining()).isEqualTo(93);
  }

  @Test
  void aRefusalByARateOrAnotherPolicyHoldsNoPlace() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1m, 1 concurrent");
    Limiter alone = rig.limiter(Algorithm.SLIDING_WINDOW, "1 concurrent");
    limiter.tryAcquire("k");

    assertThat(rig.charge(1, alone, limiter).reason()).isEqualTo(Reason.LIMIT);

    assertThat(List.of(used(limiter, 1), used(alone, 0))).containsOnly(0L);
    assertThat(alone.policy().local().openCalls().inFlight()).isZero();
  }

  @Test
  void callersWaitForAPlaceInOrderUntilMaxWait() {
    Limiter limiter = rig.waiting(Algorithm.SLIDING_WINDOW, "1 concurrent", "500ms");
    Permit running = limiter.reserve("k", 1);
    CompletableFuture<Permit> second = limiter.reserveAsync("k", 1);
    CompletableFuture<Permit> third = limiter.reserveAsync("k", 1);
    await().pollInterval(Duration.ofMillis(5)).until(() -> limiter.policy().waiting() == 2);

    running.close();
    assertThat(second).succeedsWithin(Duration.ofSeconds(30));
    assertThat(third).isNotDone();
    rig.advance("500ms");

    assertThat(third)
        .failsWithin(Duration.ofSeconds(30))
        .withThrowableThat()
        .withMessageContaining("QUEUE");
  }

  @Test
  void aCallWhoseEndIsNeverReportedIsForgottenAtMaxHold() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "5/1d");
    OpenCalls calls = limiter.policy().local().openCalls();
    calls.open("k", null, false, 1);
    assertThat(calls.unsettled("k")).isPositive();
    rig.advance("1h");
    assertThat(calls.all()).isEmpty();
  }

  @Test
  void aCallLosesItsPlaceAtMaxHoldAndThenFreesNoOther() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1 concurrent");
    Permit forgotten = limiter.reserve("k", 1);
    rig.advance("1h");
    limiter.reserve("k", 1);

    forgotten.close();

    assertThat(limiter.policy().local().openCalls().inFlight()).isOne();
    assertThat(Rig.admitted(limiter, 1)).isZero();
  }

  @Test
  void aCountedCallWhoseEndIsNeverReportedIsFinalAtMaxHold() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1d");
    List<Charge> counted =
        List.of(
            Rig.charges(1, limiter).get(0).until(CallKind.OPEN, new Settlement(ending -> 0, true)));
    rig.admit(counted);
    assertThat(limiter.policy().local().openCalls().unsettled("k")).isOne();

    rig.advance("1h");

    assertThat(limiter.policy().local().openCalls().all()).isEmpty();
    assertThat(rig.admit(counted).reason()).isEqualTo(Reason.LIMIT);
  }

  /** The figures are those of a separate brute-force script. */
  @ParameterizedTest
  @CsvSource({
    "SLIDING_LOG, 300000/1m, 1000, true, 14166, 16300824,",
    "SLIDING_LOG, 300000/1m, 1000, false, 9308,,",
    "SLIDING_LOG, 300000/1m, 100, true, 14991,, 9642",
    "SLIDING_LOG, 20 concurrent, 1000, true, 14608,,",
    "SLIDING_LOG, 5 concurrent, 1000, true, 3990,,"
  })
  void anHourOfRealCallsToAModel(
      Algorithm algorithm,
      String limit,
      long margin,
      boolean settles,
      int admitted,
      Long total,
      Long above)
      throws IOException {
    List<Traced> calls = replay(rig.limiter(algorithm, limit), margin, settles);

    assertThat(calls).hasSize(admitted);
    if (total != null) {
      assertThat(calls.stream().mapToLong(Traced::cost).sum()).isEqualTo(total);
    }
    if (above != null) {
      // The replay stops at the last arrival, so calls that run beyond it never settle.
      Instant stop = Instant.EPOCH.plusNanos(rig.time.nanos());
      assertThat(
              calls.stream()
                  .filter(call -> call.cost > call.estimate && !call.end.isAfter(stop))
                  .count())
          .isEqualTo(above);
    }
  }

  @ParameterizedTest
  @CsvSource({"SLIDING_WINDOW, 10/60s, 4023", "FIXED_WINDOW, 5/10s, 1507"})
  void eightDaysOfAWebServersRequests(Algorithm algorithm, String limit, long refusals)
      throws IOException {
    Path log = TRACE.resolveSibling("access.log");
    org.junit.jupiter.api.Assumptions.assumeTrue(Files.exists(log), log + " is absent");
    DateTimeFormatter time = DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.ENGLISH);
    Limiter limiter = rig.limiter(algorithm, limit);
    long refused = 0;
    for (String line : Files.readAllLines(log, StandardCharsets.ISO_8859_1)) {
      rig.time.advanceTo(
          time.parse(line.substring(line.indexOf('[') + 1, line.indexOf(']')), Instant::from));
      refused += limiter.tryAcquire(line.substring(0, line.indexOf(' '))).allowed() ? 0 : 1;
    }
    assertThat(refused).isEqualTo(refusals);
  }

  @Test
  void noMinuteOfThoseCallsHoldsMoreThanASlidingWindowsLimit() throws IOException {
    List<Traced> calls = replay(rig.limiter(Algorithm.SLIDING_WINDOW, "300000/1m"), 1000, true);

    long inMinute = 0;
    for (int last = 0, first = 0; last < calls.size(); last++) {
      inMinute += calls.get(last).cost;
      while (!calls.get(first).start.plusSeconds(60).isAfter(calls.get(last).start)) {
        inMinute -= calls.get(first++).cost;
      }
      assertThat(inMinute).isLessThanOrEqualTo(300_000);
    }
    assertThat(calls).hasSizeGreaterThan(13_000);
  }

  private record Traced(Instant start, Instant end, long estimate, long cost, Permit permit) {}

  /** Returns the admitted calls. */
  private List<Traced> replay(Limiter limiter, long margin, boolean settles) throws IOException {
    org.junit.jupiter.api.Assumptions.assumeTrue(Files.exists(TRACE), TRACE + " is absent");
    List<Traced> admitted = new ArrayList<>();
    Queue<Traced> running = new PriorityQueue<>(Comparator.comparing(Traced::end));
    for (String line : Files.readAllLines(TRACE).stream().skip(1).toList()) {
      String[] fields = line.split(",", -1);
      Instant start = Instant.parse(fields[0].replace(' ', 'T') + "Z");
      while (!running.isEmpty() && !running.peek().end.isAfter(start)) {
        Traced done = running.remove();
        rig.time.advanceTo(done.end);
        done.permit.settle(settles ? done.cost : done.estimate);
      }
      rig.time.advanceTo(start);
      long prompt = Long.parseLong(fields[1]);
      long answer = Long.parseLong(fields[2]);
      Permit permit = limiter.tryReserve("k", prompt + margin);
      if (permit.decision().allowed()) {
        Traced call =
            new Traced(
                start, start.plusMillis(20 * answer), prompt + margin, prompt + answer, permit);
        admitted.add(call);
        running.add(call);
      }
    }
    return admitted;
  }

  @Test
  void aLateSurplusDoesNotDrainABucketAtThePaceThatItsCallBeganUnder() {
    Limiter limiter = rig.limiter(Algorithm.TOKEN_BUCKET, "1000000/1h");
    Permit permit = limiter.reserve("k", 1);
    limiter.override("k", "100/1h", null);
    assertThat(Rig.admitted(limiter, 100)).isEqualTo(99);
    rig.advance("10s");

    permit.settle(2);

    assertThat(Rig.admitted(limiter, 1)).isZero();
  }

  @Test
  void aRefusalFromTheBackOfAQueueStillSpeaksForAllOfTheCallsCharges() {
    Limiter wide = rig.limiter(Algorithm.SLIDING_WINDOW, "99/1s");
    Limiter narrow = rig.waiting(Algorithm.SLIDING_WINDOW, "1/1s", "1s");
    narrow.acquire("k");

    List<CompletableFuture<Admission>> calls =
        Stream.generate(
                () ->
                    rig.registry.admitter().admit(Rig.charges(1, wide, narrow), Await.ASYNC, null))
            .limit(9)
            .toList();

    Admission last = calls.get(8).join();
    assertThat(List.of(last.refuses(0), last.refuses(1))).containsExactly(false, true);
    assertThat(last.reason()).isEqualTo(Reason.QUEUE);
  }

  @ParameterizedTest
  @CsvSource({
    "10/month + 20% overage, 12",
    "10/month+5 Overage, 15",
    "'100/1h, 10 per month + overage', 40"
  })
  void callsGoOnPastAQuotaByItsOverage(String limit, long passing) {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, limit);
    assertThat(limiter.tryAcquire("k", 4))
        .extracting(Decision::limit, Decision::remaining)
        .containsExactly(10L, 6L);
    assertThat(4 + Rig.admitted(limiter, 36)).isEqualTo(passing);
    assertThat(limiter.usage("k").rates())
        .last()
        .extracting(
            Usage.Rate::limit,
            Usage.Rate::used,
            Usage.Rate::remaining,
            Usage.Rate::overage,
            Usage.Rate::periodEnd)
        .containsExactly(10L, passing, 0L, passing - 10, Instant.parse("1970-02-01T00:00:00Z"));
  }

  @Test
  void anOverrideBringsItsOwnOverage() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "10/month + 2 overage");
    limiter.override("k", "20/month + 50% overage", null);
    assertThat(Rig.admitted(limiter, 40)).isEqualTo(30);
  }
}
