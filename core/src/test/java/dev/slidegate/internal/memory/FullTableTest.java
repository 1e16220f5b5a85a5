package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.KeyBannedEvent;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.waiting.WaitSettings;
import dev.slidegate.support.PlainKeys;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a flood of new keys does to quotas, thresholds and bans. */
class FullTableTest {
  private static final long HOUR_NANOS = 3_600_000_000_000L;
  private static final PerKeySettings MAILS =
      new PerKeySettings(null, List.of(80, 100), false, HOUR_NANOS, false);

  private final ManualTimeSource time = new ManualTimeSource();
  private final Queue<Object> events = new ConcurrentLinkedQueue<>();
  private Registry registry;

  @AfterEach
  void close() {
    registry.close();
  }

  private Limiter limiter(String limit, int maxKeys, long maxMemory, PerKeySettings perKey) {
    registry = Rig.registry(time, Fleets.NONE, events::add, maxMemory);
    PolicySettings plain = PolicySettings.plain("api", limit, StoreKind.MEMORY);
    return registry.add(
        new PolicySettings(
            "api",
            plain.algorithm(),
            plain.limit(),
            Tiers.NONE,
            Mode.ENFORCE,
            WaitSettings.DEFAULT,
            new Storage(StoreKind.MEMORY, maxKeys, OnStoreFailure.SHARE, 0),
            perKey),
        unused -> new PlainKeys());
  }

  private static void flood(Limiter limiter, int from, int to) {
    IntStream.range(from, to).forEach(key -> limiter.tryAcquire("flood-" + key));
    assertThat(limiter.policy().local().overflows()).isPositive();
  }

  private static long admitted(Limiter limiter, String key, int calls) {
    return IntStream.range(0, calls).filter(call -> limiter.tryAcquire(key).allowed()).count();
  }

  @ParameterizedTest
  @ValueSource(strings = {"10/month", "10/1h"})
  void newKeysReachNoThresholdAndTakeNoMoreRoom(String limit) {
    Limiter limiter = limiter(limit, 1000, 50 << 20, MAILS);
    limiter.tryAcquire("k", 7);

    flood(limiter, 0, 110_000);
    long bytes = registry.catalogue().memory().usedBytes();
    flood(limiter, 110_000, 220_000);

    assertThat(registry.catalogue().memory().usedBytes())
        .isLessThanOrEqualTo(bytes)
        .isLessThan(1 << 20);
    // Events keep their order, so any false one would come before this.
    limiter.tryAcquire("k");
    await().until(() -> !events.isEmpty());
    assertThat(events).map(event -> ((ThresholdReachedEvent) event).key()).containsExactly("k");
    assertThat(limiter.policy().counts().droppedEvents()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"100/1h, 1", "100/month, 1", "100/month, 30"})
  void aKnownKeyStillGetsItsEventsAndItsBan(String limit, int usedBefore) {
    PerKeySettings.Ban ban = new PerKeySettings.Ban(new Rate(20, HOUR_NANOS / 60), HOUR_NANOS);
    Limiter limiter =
        limiter(
            limit,
            Integer.MAX_VALUE,
            4 << 20,
            new PerKeySettings(ban, MAILS.notifyAt(), false, HOUR_NANOS, false));
    limiter.tryAcquire("k", usedBefore);
    flood(limiter, 0, 40_000);

    for (int call = 0; call < 130; call++) {
      limiter.tryAcquire("k");
      flood(limiter, 40_000 + 20 * call, 40_020 + 20 * call);
      time.advance(Duration.ofMillis(100));
    }

    await().until(() -> events.stream().anyMatch(KeyBannedEvent.class::isInstance));
    assertThat(events)
        .map(
            event ->
                event instanceof ThresholdReachedEvent reached
                    ? reached.key() + " " + reached.percent()
                    : ((KeyBannedEvent) event).key() + " banned")
        .containsExactly("k 80", "k 100", "k banned");
    assertThat(limiter.policy().counts().droppedEvents()).isZero();
  }

  /** With the default budget of a heap of 256 MB. */
  @ParameterizedTest
  @CsvSource({"100/month, false", "'100/1s, 100/month', true"})
  void newCustomersLoseLittleOfTheirMonthAndNobodyGains(String limit, boolean mails) {
    Limiter limiter =
        limiter(limit, Integer.MAX_VALUE, (256 << 20) / 5, mails ? MAILS : PerKeySettings.DEFAULT);
    limiter.tryAcquire("k", 60);

    for (int second = 0; second < 8; second++) {
      IntStream.range(100_000 * second, 100_000 * (second + 1))
          .forEach(key -> limiter.tryAcquire("flood-" + key));
      time.advance(Duration.ofSeconds(1));
      limiter.policy().store().sweep();
    }

    assertThat(limiter.policy().local().keys()).isLessThan(400_000);
    assertThat(
            IntStream.range(0, 200)
                .mapToLong(key -> admitted(limiter, "customer-" + key, 101))
                .summaryStatistics())
        .satisfies(
            passed -> {
              assertThat(passed.getMin()).isGreaterThanOrEqualTo(95);
              assertThat(passed.getMax()).isLessThanOrEqualTo(100);
            });
    assertThat(admitted(limiter, "k", 100)).isEqualTo(40);
    assertThat(IntStream.range(0, 800_000))
        .allMatch(key -> key % 100 != 0 || limiter.peek("flood-" + key).remaining() < 100);
  }
}
