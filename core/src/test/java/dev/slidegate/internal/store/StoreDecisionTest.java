package dev.slidegate.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Decision;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreDecisionTest {
  private final Limit limit =
      AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "10/1s, 20/1m, 30/1h");

  @ParameterizedTest
  @CsvSource({
    "1, 5,  2, 9,  3, 9,  10",
    "2, 5,  1, 1,  3, 9,  20",
    "3, 5,  2, 6,  1, 7,  30",
    "1, 5,  1, 7,  1, 6,  20",
    "1, 5,  1, 5,  1, 4,  10"
  })
  void itSpeaksForTheRateWithTheFewestPermitsAndThenTheLongestWait(
      long left0, long reset0, long left1, long reset1, long left2, long reset2, long count) {
    long[] more = StoreDecision.newMore(limit);
    StoreDecision.note(more, 1, left1, reset1);
    StoreDecision.note(more, 2, left2, reset2);

    StoreDecision decision = StoreDecision.untaken(limit, left0, reset0, more, 0);

    assertThat(decision)
        .extracting(Decision::limit, Decision::remaining)
        .containsExactly(count, 1L);
    assertThat(IntStream.range(0, 3).mapToLong(decision::resetNanos))
        .containsExactly(reset0, reset1, reset2);
  }

  @Test
  void anUnusedKeyHasEveryPermitAndNoneToGiveBack() {
    StoreDecision unused = StoreDecision.unused(limit);

    assertThat(IntStream.range(0, 3).mapToLong(unused::remaining)).containsExactly(10L, 20L, 30L);
    assertThat(unused.tookPermits()).isFalse();
    assertThat(
            StoreDecision.unused(
                    AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "unlimited"))
                .remaining())
        .isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void itReadsWellInALog() {
    assertThat(StoreDecision.unused(limit)).hasToString("p: allowed, 10 remaining");
    assertThat(StoreDecision.unused(limit).refusedFor(Cause.QUEUE, 1_500_000_000))
        .hasToString("p: refused (QUEUE), retry after PT1.5S");
  }
}
