package dev.slidegate.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.Reading;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefusalCacheTest {
  private final ManualTimeSource time = new ManualTimeSource();
  private final RefusalCache refusals = new RefusalCache(time);
  private final Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "1/1m");

  @Test
  void aRefusalThatARefundOvertookIsNotKept() {
    RefusalCache.Question question = refusals.ask("k", null, 0, 1);
    refusals.forget("k");
    refusals.remember(question, refusal(500), 0);

    assertThat(refusals.recall("k", null, limit, 0, 1)).isNull();
  }

  @Test
  void aSlowReplyNeitherShortensTheWaitNorProlongsTheRefusal() {
    RefusalCache.Question question = refusals.ask("k", null, 0, 1);
    time.advance(Duration.ofMillis(100));
    refusals.remember(question, refusal(500), 0);

    assertThat(refusals.recall("k", null, limit, 0, 1).retryAfter()).hasMillis(500);
    time.advance(Duration.ofMillis(400));
    assertThat(refusals.recall("k", null, limit, 0, 1)).isNull();
  }

  @Test
  void theMemoryIsBoundedAndASweepMakesRoom() {
    List<String> keys =
        IntStream.range(0, 10_001).mapToObj(key -> "x".repeat(key % 200) + key).toList();
    keys.forEach(key -> refusals.remember(refusals.ask(key, null, 0, 1), refusal(5000), 0));
    assertThat(keys.stream().filter(key -> refusals.recall(key, null, limit, 0, 1) != null))
        .hasSize(10_000);

    time.advance(Duration.ofSeconds(1));
    refusals.sweep();
    refusals.remember(refusals.ask("k", null, 0, 1), refusal(5000), 0);

    assertThat(refusals.recall("k", null, limit, 0, 1)).isNotNull();
  }

  private Reply refusal(long millis) {
    return new Reply(
        limit, null, millis * 1_000_000, List.of(new Reading(0, 0, 1, 0)), 0, 0, 0, null, null);
  }
}
