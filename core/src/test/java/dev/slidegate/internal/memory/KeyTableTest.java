package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.text.Fingerprinter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyTableTest {
  private final ManualTimeSource time = new ManualTimeSource();
  private final KeyTable table = new KeyTable("tiny", 1, MemoryAccount.UNBOUNDED, time, 6, null);
  private final Fingerprinter prints = new Fingerprinter(new byte[] {1});
  private final long key = prints.of("k");
  private final Limit limit = AlgorithmSettings.of(Algorithm.LEAKY_BUCKET).limit("tiny", "1/1s");

  private StoreDecision take(long whose, long catchUpNanos) {
    return table.enter(
        whose,
        limit,
        catchUpNanos,
        true,
        (entry, nowNanos) ->
            entry.take(
                limit, 1, CallKind.INSTANT, catchUpNanos, nowNanos, MemoryAccount.UNBOUNDED, null));
  }

  @Test
  void aForgottenKeyFreesItsPlace() {
    take(key, 0);
    assertThat(table.find(key)).isNotNull();

    table.forget(key);

    assertThat(table.find(key)).isNull();
    assertThat(table.size()).isZero();
  }

  @Test
  void anEntryThatASweepHasRetiredButNotYetRemovedIsReplaced() {
    take(key, 0);
    table.find(key).retire();

    assertThat(take(key, 0).allowed()).isTrue();
    assertThat(table.size()).isOne();
    assertThat(table.overflows()).isZero();
  }

  @Test
  void aNewEntryIsDatedAsFarBackAsItsLateWaiter() {
    time.advance(Duration.ofSeconds(5));

    take(key, 30_000_000);

    assertThat(take(key, 0).retryAfter()).hasMillis(970);
  }

  // The console would do only while an application runs, since that is what routes this logger.
  @Test
  void overflowingWarnsOnce() {
    List<String> messages = new ArrayList<>();
    Logger log = Logger.getLogger(KeyTable.class.getName());
    log.setFilter(record -> messages.add(record.getMessage()));
    try {
      IntStream.range(0, 20).forEach(other -> take(prints.of("key-" + other), 0));
    } finally {
      log.setFilter(null);
    }

    assertThat(messages)
        .singleElement()
        .asString()
        .startsWith("Policy tiny holds its maximum of 1 keys");
  }
}
