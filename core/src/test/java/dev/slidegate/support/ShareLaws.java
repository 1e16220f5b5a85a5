package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.figures.Holding;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.Share;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What shares do on every store. A store's test extends this. */
public abstract class ShareLaws {
  protected Rig rig;

  /** A registry whose store follows the rig's manual clock. */
  protected abstract Rig newRig();

  @BeforeEach
  final void openRig() {
    rig = newRig();
  }

  @AfterEach
  final void closeRig() {
    rig.close();
  }

  private static List<Permit> places(RateLimiter share, int calls) {
    return Stream.generate(() -> share.tryReserve("k", 1))
        .limit(calls)
        .filter(permit -> permit.decision().allowed())
        .toList();
  }

  private static void arrives(CompletableFuture<?> call) {
    assertThat(call).succeedsWithin(Duration.ofSeconds(20));
  }

  private static void awaitWaiting(Limiter limiter, int waiters) {
    await().pollInterval(Duration.ofMillis(2)).until(() -> limiter.policy().waiting() == waiters);
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void aFloodLeavesRoomAndIsToldWhenToComeBack(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "100/1m, 1000/month");
    RateLimiter flood = limiter.share("flood");

    assertThat(Rig.admitted(flood, 100)).isEqualTo(89);

    assertThat(limiter.policy().counts().rejections(Cause.SHARE)).isEqualTo(11);
    assertThat(flood.peek("k").allowed()).isFalse();
    assertThat(limiter.share("small").peek("k").remaining()).isEqualTo(11);
    assertThat(Rig.admitted(limiter.share("small"), 5)).isEqualTo(5);
    Decision refusal = flood.tryAcquire("k");
    assertThat(refusal.reason()).isEqualTo(Reason.LIMIT);
    assertThat(refusal.remaining()).isZero();
    assertThat(limiter.usage("k").rates()).extracting(Usage.Rate::used).containsExactly(94L, 94L);
    assertThat(flood.tryAcquire("other key").allowed()).isTrue();
    rig.time.advance(refusal.retryAfter());
    assertThat(flood.tryAcquire("k").allowed()).isTrue();
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET"})
  void floodsSettleByTheirWeightsBesideALightShare(Algorithm algorithm) {
    Limiter limiter = rig.limiter(algorithm, "10000/1s");
    long[] passed = new long[3];
    for (int tick = 0; tick < 800; tick++) {
      rig.advance("10ms");
      if (tick == 400) {
        Arrays.fill(passed, 0);
      }
      for (int call = 0; call < 4; call++) {
        passed[0] += limiter.share("heavy", 3).tryAcquire("k", 50).allowed() ? 1 : 0;
        passed[1] += limiter.share("plain").tryAcquire("k", 50).allowed() ? 1 : 0;
      }
      passed[2] += tick % 10 == 0 && limiter.share("light").tryAcquire("k", 10).allowed() ? 1 : 0;
    }

    assertThat((double) passed[0] / passed[1]).isBetween(2.5, 3.5);
    assertThat(50 * (passed[0] + passed[1])).isGreaterThan(36_000);
    assertThat(passed[2]).isEqualTo(40);
  }

  @Test
  void aBurstThatIsWithinItsPartPassesAtOnce() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "100/1s");
    limiter.share("a").acquire("k", 50);

    assertThat(Rig.admitted(limiter.share("b"), 44)).isEqualTo(44);
  }

  @Test
  void noWindowEverHoldsMoreThanTheLimit() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_LOG, "200/1s");
    Random random = new Random(28);
    Deque<long[]> window = new ArrayDeque<>();
    long fullest = 0;
    for (int call = 0; call < 600; call++) {
      rig.advanceNanos(1_000_000L * random.nextInt(30));
      long cost = 1L + random.nextInt(20);
      if (limiter
          .share("s" + random.nextInt(30), 1 + random.nextInt(100))
          .tryAcquire("k", cost)
          .allowed()) {
        window.add(new long[] {rig.time.nanos(), cost});
        window.removeIf(each -> each[0] <= rig.time.nanos() - 1_000_000_000);
        fullest = Math.max(fullest, window.stream().mapToLong(each -> each[1]).sum());
      }
    }

    assertThat(fullest).isEqualTo(200);
  }

  @Test
  void placesAreSharedAndComeBack() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "20 concurrent");
    List<Permit> held = places(limiter.share("flood"), 20);

    assertThat(held).hasSize(18);
    assertThat(limiter.policy().counts().rejections(Cause.SHARE)).isEqualTo(2);
    assertThat(places(limiter.share("small"), 3)).hasSize(2).allSatisfy(Permit::close);
    held.forEach(Permit::close);
    assertThat(places(limiter.share("flood"), 20)).hasSize(18);
  }

  @Test
  void aShareHoldsWhatItsCallsReallyCost() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "900/1m");
    RateLimiter share = limiter.share("a");
    limiter.share("b").acquire("k", 700);
    share.reserve("k", 200).settle(10);
    assertThat(share.tryAcquire("k", 170).allowed()).isTrue();
    assertThat(share.tryAcquire("k").allowed()).isFalse();

    limiter.share("c").reserve("other", 1).settle(400);
    limiter.share("c").charge("other", 400);

    assertThat(limiter.share("c").tryAcquire("other").allowed()).isFalse();
    assertThat(limiter.policy().shares().holdings())
        .extracting(Holding::held)
        .containsExactly(800L, 700L, 180L);
  }

  @Test
  void aRefundLetsTheShareGoOn() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "900/1m");
    RateLimiter share = limiter.share("a");
    share.reserve("k", 850).settle(0);
    limiter.share("b").acquire("k", 850);

    assertThat(Rig.admitted(share, 20)).isEqualTo(20);
  }

  @Test
  void aResetKeyStartsAfreshForItsShares() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "50/1m");
    assertThat(Rig.admitted(limiter.share("a"), 50)).isEqualTo(45);

    limiter.reset("k");

    assertThat(Rig.admitted(limiter.share("a"), 50)).isEqualTo(45);
  }

  @Test
  void aShareThatRefusesSpendsNothingUnderAnotherPolicy() {
    Limiter shared = rig.limiter(Algorithm.SLIDING_WINDOW, "100/1m");
    Limiter other = rig.limiter(Algorithm.SLIDING_WINDOW, "100/1m");
    shared.share("a").acquire("k", 95);

    assertThat(
            rig.admit(
                    List.of(
                        Rig.charges(1, other).get(0),
                        Rig.charges(1, shared).get(0).by(new Share("a", 1, false))))
                .allowed())
        .isFalse();

    assertThat(other.peek("k").remaining()).isEqualTo(100);
  }

  @Test
  void aSmallTenantDoesNotWaitBehindABatch() {
    Limiter limiter = rig.waiting(Algorithm.SLIDING_WINDOW, "100/1s", "10s");
    List<CompletableFuture<Decision>> batch =
        Stream.generate(() -> limiter.share("batch").acquireAsync("k")).limit(200).toList();
    awaitWaiting(limiter, 111);

    arrives(limiter.share("small").acquireAsync("k"));

    rig.advance("1s");
    awaitWaiting(limiter, 22);
    rig.advance("1s");
    batch.forEach(ShareLaws::arrives);
  }

  @Test
  void aFreePlaceGoesToTheShareThatHoldsLeast() {
    Limiter limiter = rig.waiting(Algorithm.SLIDING_WINDOW, "3 concurrent", "10s");
    List<Permit> held = places(limiter.share("a"), 3);
    CompletableFuture<Permit> earlier = limiter.share("a").reserveAsync("k", 1);
    awaitWaiting(limiter, 1);
    CompletableFuture<Permit> later = limiter.share("b").reserveAsync("k", 1);
    awaitWaiting(limiter, 2);

    held.get(0).close();

    arrives(later);
    assertThat(earlier).isNotDone();
    held.get(1).close();
    arrives(earlier);
  }

  @Test
  void anAdaptiveLimitIsSharedAndLeaksNothingWhenCallsRaceForItsLastPlaces() {
    Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1000/1m, 5..20 concurrent");
    List<CompletableFuture<Permit>> calls =
        Stream.generate(() -> limiter.share("flood").reserveAsync("k", 1)).limit(50).toList();

    List<Permit> held =
        calls.stream()
            .map(call -> call.exceptionally(refusal -> null).join())
            .filter(Objects::nonNull)
            .toList();

    assertThat(held).hasSize(18);
    assertThat(places(limiter.share("small"), 3)).hasSize(2).allSatisfy(Permit::close);
    held.forEach(Permit::close);
    assertThat(limiter.usage("k").rates()).extracting(Usage.Rate::used).containsExactly(20L, 0L);
  }
}
