package dev.slidegate.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Decision;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.Rig;
import io.github.bucket4j.TimeMeter;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenBucketTest {

  @ParameterizedTest
  @CsvSource({"10, 1000, 10", "7, 3000, 12", "1000, 60000, 1", "97, 1, 150"})
  void agreesWithBucket4jsGreedyRefill(long count, long windowMillis, long burst) {
    try (Rig rig = new Rig()) {
      Limiter ours =
          rig.limiter(
              new AlgorithmSettings(Algorithm.TOKEN_BUCKET, 1, new Burst.Count(burst)),
              count + "/" + windowMillis + "ms",
              WaitSettings.DEFAULT);
      var theirs =
          io.github.bucket4j.Bucket.builder()
              .addLimit(
                  limit ->
                      limit.capacity(burst).refillGreedy(count, Duration.ofMillis(windowMillis)))
              .withCustomTimePrecision(meterOf(rig.time))
              .build();
      Random random = new Random(count);
      long paceNanos = windowMillis * 1_000_000 / count;
      for (int call = 0; call < 100_000; call++) {
        rig.advanceNanos(
            random.nextLong(random.nextInt(100) == 0 ? 2 * burst * paceNanos : paceNanos));
        long cost = random.nextInt(8) > 0 ? 1 : 1 + random.nextLong(burst);
        Decision decision = ours.tryAcquire("k", cost);
        var expected = theirs.tryConsumeAndReturnRemaining(cost);
        assertThat(new long[] {call, decision.allowed() ? 1 : 0, decision.remaining()})
            .isEqualTo(
                new long[] {call, expected.isConsumed() ? 1 : 0, expected.getRemainingTokens()});
      }
    }
  }

  @Test
  void whatDrainedBeforeALaterCallIsNotGivenBackTwice() {
    try (Rig rig = new Rig()) {
      Limiter limiter = rig.limiter(Algorithm.TOKEN_BUCKET, "5/5s");
      Admission held = rig.charge(5, limiter);
      rig.advance("3500ms");
      limiter.tryAcquire("k", 3);

      held.withdraw();

      assertThat(limiter.peek("k").remaining()).isEqualTo(2);
      assertThat(limiter.tryAcquire("k", 3).retryAfter()).isEqualTo(Duration.ofSeconds(1));
    }
  }

  @Test
  void underASlowerRateUsageIsGoneWhenItWouldHaveBeen() {
    try (Rig rig = new Rig()) {
      Limiter limiter = rig.limiter(Algorithm.TOKEN_BUCKET, "100/1m");
      limiter.tryAcquire("k", 50);
      Rig.changeLimit(limiter, "2/1m");

      assertThat(limiter.tryAcquire("k").retryAfter()).isEqualTo(Duration.ofSeconds(30));
      rig.advance("30s");
      assertThat(Rig.admitted(limiter, 3)).isEqualTo(2);
    }
  }

  private static TimeMeter meterOf(TimeSource time) {
    return new TimeMeter() {
      @Override
      public long currentTimeNanos() {
        return time.nanos();
      }

      @Override
      public boolean isWallClockBased() {
        return false;
      }
    };
  }
}
