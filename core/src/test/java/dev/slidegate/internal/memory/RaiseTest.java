package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.Usage;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Memory takes over what the fleet had used when Redis last answered. */
class RaiseTest {
  private static final long SECOND = 1_000_000_000;

  private final ManualTimeSource time = new ManualTimeSource();
  private final MemoryStore store = new MemoryStore("p", 10, MemoryAccount.UNBOUNDED, time);
  private final Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_LOG).limit("p", "9/1m, 90/1h");

  private List<Usage.Rate> usage() {
    return store.usage("k", limit).join().rates();
  }

  @Test
  void theFleetsPermitsLeaveAWindowAfterTheLatestOfThem() {
    time.advance(Duration.ofHours(2));

    store.raise("k", limit, new long[] {4, 40}, 10 * SECOND, new long[] {5 * SECOND, 20 * SECOND});

    assertThat(usage()).extracting(Usage.Rate::used).containsExactly(4L, 40L);
    assertThat(usage())
        .extracting(rate -> rate.resetAfter().toSeconds())
        .containsExactly(60L - 10 - 5, 3600L - 10 - 20);
  }

  @Test
  void ownPermitsAreNotCountedTwiceOrLoweredOrKeptLonger() {
    store.takeRates("k", limit, 5, CallKind.INSTANT, 0);
    time.advance(Duration.ofSeconds(30));

    store.raise("k", limit, new long[] {5, 40}, 0, new long[] {0, 0});
    store.raise("k", limit, new long[] {2, 20}, 0, new long[] {0, 0});

    assertThat(usage()).extracting(Usage.Rate::used).containsExactly(5L, 40L);
    assertThat(usage().get(0).resetAfter()).hasSeconds(30);
  }
}
