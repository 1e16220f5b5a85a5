package dev.slidegate.internal.redis;

import static dev.slidegate.internal.limit.Algorithm.SLIDING_WINDOW;
import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Permit;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.redis.Instance.Client;
import dev.slidegate.support.Race;
import java.time.Duration;
import java.util.List;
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
                  limiter.policy().inFlight().count() == 0
                      && limiter.policy().counts().fallbacks() == 0);
    }
  }

  @Test
  void aLongCallKeepsItsPlaceAndADeadInstanceLosesIts() {
    Duration lease = Duration.ofSeconds(3);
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

      soon().until(() -> inFlight(limiter) < 2);

      soon().during(Duration.ofMillis(500)).until(() -> inFlight(limiter) == 1);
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
