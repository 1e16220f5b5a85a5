package dev.slidegate.internal.redis;

import static dev.slidegate.internal.limit.Algorithm.SLIDING_WINDOW;
import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Permit;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.redis.Instance.Client;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Places under {@code concurrent} across instances. */
@ExtendWith(NeedsRedis.class)
class LeasesTest {
  @AutoClose private static final RedisServer SERVER = new RedisServer();

  @BeforeAll
  static void start() {
    SERVER.start();
  }

  private static long inFlight(Limiter limiter) {
    return limiter.usage("k").rates().get(0).used();
  }

  @Test
  void threadsOnTwoInstancesNeverHaveMoreInFlightAndLeaveNoPlaceBehind() {
    try (Instance one = new Instance(SERVER, "race");
        Instance other = new Instance(Client.JEDIS, SERVER.configuration(), "race")) {
      List<Limiter> limiters =
          Stream.of(one, other)
              .map(each -> each.limiter("p", SLIDING_WINDOW, "5 concurrent"))
              .toList();
      AtomicInteger running = new AtomicInteger();
      LongAccumulator most = new LongAccumulator(Math::max, 0);

      long admitted =
          Race.sum(
              32,
              thread ->
                  IntStream.range(0, 60)
                      .filter(
                          call -> {
                            try (Permit permit = limiters.get(thread % 2).tryReserve("k", 1)) {
                              if (permit.decision().allowed()) {
                                most.accumulate(running.incrementAndGet());
                                LockSupport.parkNanos(2_000_000);
                                running.decrementAndGet();
                              }
                              return permit.decision().allowed();
                            }
                          })
                      .count());

      assertThat(most.get()).isBetween(2L, 5L);
      assertThat(admitted).isBetween(6L, 32 * 60L - 1);
      limiters.forEach(LeasesTest::inFlight); // Each comes after its instance's releases.
      assertThat(SERVER.keys("race|*|places|*")).isEmpty();
      assertThat(limiters)
          .allMatch(
              limiter ->
                  limiter.policy().local().openCalls().inFlight() == 0
                      && limiter.policy().counts().fallbacks() == 0);
    }
  }

  @Test
  void callsThatEndInEveryWayLeaveNoPlaceBehind() {
    try (Instance instance = new Instance(SERVER, "ends");
        Rig rig = instance.rig()) {
      Limiter limiter =
          rig.waiting(SLIDING_WINDOW, "1000000/1h, 1000000/month, 1 concurrent", "2h");
      Limiter full = rig.limiter(SLIDING_WINDOW, "1/1d");
      Limiter waitedFor = rig.waiting(SLIDING_WINDOW, "1 concurrent", "2h");
      full.tryAcquire("k");
      int callsEach = (RedisServer.THOROUGH ? 100_000 : 800) / 16;

      Race.sum(
          16,
          thread -> {
            Random random = new Random(thread);
            for (int call = 0; call < callsEach; call++) {
              endSomehow(rig, limiter, full, "key-" + thread + "-" + call % 50, random);
            }
            return 0;
          });
      waitedFor.reserve("k", 1);
      CompletableFuture<Permit> waiter = waitedFor.reserveAsync("k", 1);
      soon().until(() -> waitedFor.policy().waiting() == 1);
      rig.registry.dismissWaiters();
      soon().until(waiter::isCompletedExceptionally);
      soon().until(() -> limiter.policy().local().openCalls().inFlight() == 0);
      rig.advance("1h"); // The permit that was never closed reaches its max-hold.

      soon()
          .atMost(Backend.LEASE.minusSeconds(4))
          .until(() -> SERVER.keys("ends|*|places|*").isEmpty());
      assertThat(rig.registry.catalogue().all())
          .allMatch(policy -> policy.local().openCalls().inFlight() == 0);
      rig.assertNoFailures();
    }
  }

  private static void endSomehow(
      Rig rig, Limiter limiter, Limiter full, String key, Random random) {
    Charge own =
        Charge.of(limiter.policy(), key, false, LimitChoice.NONE, 2).until(CallKind.OPEN, null);
    // A key of its own keeps the refusal from being known before Redis is asked.
    Charge refused = Charge.of(full.policy(), key + random.nextLong(), false, LimitChoice.NONE, 1);
    switch (random.nextInt(6)) {
      case 0 -> limiter.reserve(key, 2).close();
      case 1 -> limiter.reserve(key, 2).settle(random.nextInt(5));
      case 2 -> rig.admit(List.of(own)).withdraw();
      case 3 -> {
        full.charge(refused.key(), 1);
        assertThat(rig.admit(List.of(own, refused)).allowed()).isFalse();
      }
      case 4 -> abandon(limiter.reserveAsync(key, 2));
      default -> {
        try (Permit unused = limiter.reserve(key, 2)) {
          abandon(limiter.reserveAsync(key, 2));
        }
      }
    }
  }

  private static void abandon(CompletableFuture<Permit> reservation) {
    if (!reservation.cancel(false)) {
      reservation.join().close();
    }
  }

  @Test
  void theNumberOfPlacesAndTheMonthFollowAKeysOwnLimit() {
    try (Instance instance = new Instance(SERVER, "own");
        Rig rig = instance.rig()) {
      Limiter limiter = rig.limiter(SLIDING_WINDOW, "9/month, 1 concurrent");
      Permit first = limiter.reserve("k", 1);
      Limit own =
          AlgorithmSettings.of(SLIDING_WINDOW)
              .limit(limiter.policy().name(), "3/month, 2 concurrent");
      Rig.choose(limiter, new LimitChoice(own, null, BillingCalendar.UTC));

      try (Permit unused = limiter.reserve("k", 1)) {
        assertThat(limiter.tryReserve("k", 1).decision().reason()).isEqualTo(Reason.QUEUE);
      }
      first.close();

      assertThat(Rig.admitted(limiter, 3)).isOne();
      rig.assertNoFailures();
    }
  }

  @Test
  void aLongCallKeepsItsPlaceAndADeadInstanceLosesIts() {
    Duration lease = RedisServer.THOROUGH ? Backend.LEASE : Duration.ofSeconds(3);
    try (Instance live =
        new Instance(
            Instance.factory(Client.LETTUCE, SERVER.configuration()),
            "long",
            Duration.ofSeconds(30),
            lease)) {
      Limiter limiter = live.limiter("p", SLIDING_WINDOW, "2 concurrent");
      limiter.reserve("k", 1);
      try (Instance dying =
          new Instance(
              Instance.factory(Client.LETTUCE, SERVER.configuration()),
              "long",
              Duration.ofSeconds(30),
              lease)) {
        dying.limiter("p", SLIDING_WINDOW, "2 concurrent").reserve("k", 1);
        assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.QUEUE);
      }

      soon()
          .atMost(Duration.ofSeconds(RedisServer.THOROUGH ? 15 : 60))
          .until(() -> inFlight(limiter) < 2);

      soon()
          .during(Duration.ofMillis(RedisServer.THOROUGH ? 47_000 : 500))
          .until(() -> inFlight(limiter) == 1);
      assertThat(limiter.tryReserve("k", 1).decision().allowed()).isTrue();
      assertThat(limiter.tryReserve("k", 1).decision().allowed()).isFalse();
    }
  }

  @Test
  void aPlaceThatIsNotRenewedIsGoneWithinFifteenSeconds() {
    try (Instance instance = new Instance(SERVER, "default")) {
      instance.limiter("p", SLIDING_WINDOW, "2 concurrent").reserve("k", 1);
    }

    assertThat(
            Long.parseLong(
                SERVER.call("PTTL " + SERVER.keys("default|*|places|*").iterator().next())))
        .isBetween(1L, 14_200L);
  }
}
