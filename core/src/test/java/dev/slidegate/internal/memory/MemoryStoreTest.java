package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.text.Fingerprinter;
import dev.slidegate.support.Ledger;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jol.info.GraphLayout;

class MemoryStoreTest {
  private final ManualTimeSource time = new ManualTimeSource();
  private final Limit limit = limit("4/1d");

  private static Limit limit(String rates) {
    return AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", rates);
  }

  private MemoryStore store(int maxKeys) {
    return new MemoryStore("p", maxKeys, MemoryAccount.UNBOUNDED, time);
  }

  private long admitted(MemoryStore store, String key, int calls) {
    return IntStream.range(0, calls)
        .filter(unused -> store.takeRates(key, limit, 1, CallKind.INSTANT, 0).allowed())
        .count();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  @Tag("heavy")
  void racingThreadsGetExactlyTheLimitWhileExpiryRuns(int keys) {
    MemoryStore store = store(1000);
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> sweeping =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                store.sweep();
              }
            });
    try {
      for (int round = 0; round < 100; round++) {
        time.advance(Duration.ofDays(1));
        assertThat(
                Race.sum(
                    32,
                    thread ->
                        IntStream.range(0, 32)
                            .mapToLong(call -> admitted(store, "key-" + (call % keys), 1))
                            .sum()))
            .isEqualTo(4L * keys);
      }
    } finally {
      done.set(true);
    }
    sweeping.join();
  }

  @Test
  void idleKeysAreDroppedAndTheirRoomIsFreed() {
    MemoryStore store = store(100_000);
    long emptyBytes = GraphLayout.parseInstance(store).totalSize();
    IntStream.range(0, 20_000).forEach(key -> admitted(store, "key-" + key, 1));
    time.advance(Duration.ofHours(1));
    admitted(store, "later", 1);

    time.advance(Duration.ofHours(23).minusNanos(1));
    store.sweep();
    assertThat(store.keys()).isEqualTo(20_001);
    time.advance(Duration.ofNanos(1));
    assertThat(store.snapshot().keys())
        .as("a large table is counted by its sweeps")
        .isEqualTo(20_001);
    store.sweep();

    assertThat(store.keys()).isEqualTo(1);
    assertThat(admitted(store, "later", 4)).isEqualTo(3);
    assertThat(GraphLayout.parseInstance(store).totalSize()).isLessThan(emptyBytes + 1000);
  }

  @Test
  void theRegistrySweepsByItself() {
    try (Rig rig = new Rig()) {
      Limiter limiter = rig.limiter(Algorithm.SLIDING_WINDOW, "1/1s");
      limiter.tryAcquire("k");
      rig.advance("1s");

      await().until(() -> limiter.policy().local().keys() == 0);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {12, 4096})
  @Tag("heavy")
  void aKeyWithOneRequestTakesAtMost124Bytes(int keyLength) {
    MemoryStore store = store(100_000);
    IntStream.range(0, 10_000).forEach(key -> admitted(store, "x".repeat(keyLength) + key, 1));

    assertThat(store.keys()).isEqualTo(10_000);
    assertThat(GraphLayout.parseInstance(store).totalSize() / 10_000).isLessThanOrEqualTo(124);
  }

  @Test
  void everyCharacterOfAKeyOfAnyLengthCounts() {
    Fingerprinter prints = new Fingerprinter(new byte[] {1});
    List<String> keys = new ArrayList<>();
    for (int length = 0; length <= 140; length++) {
      keys.add("\0".repeat(length));
      for (int at = 0; at < length; at++) {
        keys.add("\0".repeat(at) + "\1" + "\0".repeat(length - at - 1));
      }
    }

    assertThat(keys.stream().map(key -> prints.of(key) >>> 32).distinct()).hasSameSizeAs(keys);
    assertThat(keys.stream().map(key -> (int) prints.of(key)).distinct()).hasSameSizeAs(keys);
  }

  @Test
  void similarKeysAreApart() {
    MemoryStore store = store(100);
    List<String> keys =
        List.of(
            "Aa",
            "BB",
            "aA",
            "a",
            "a\0",
            "\0",
            "",
            "x".repeat(127),
            "x".repeat(128),
            "x".repeat(129),
            "x".repeat(128) + "y",
            "x".repeat(200) + "\ud800",
            "x".repeat(200) + "\ud801");

    assertThat(keys).allSatisfy(key -> assertThat(admitted(store, key, 5)).isEqualTo(4));
  }

  @Test
  void aKeyFirstSeenWhileTheTableIsFullGainsNothingWhenRoomReturns() {
    MemoryStore store = store(1);
    admitted(store, "resident", 1);
    time.advance(Duration.ofHours(12));

    assertThat(admitted(store, "newcomer", 3)).isEqualTo(3);
    assertThat(store.overflows()).isEqualTo(3);
    assertThat(store.snapshot())
        .extracting(KeyStatistics::keys, KeyStatistics::queueLength)
        .containsExactly(1L, 4L);
    store.reset("newcomer");
    time.advance(Duration.ofHours(12));
    store.sweep();

    assertThat(store.probe("newcomer", limit, 0, 1).remaining()).isEqualTo(1);
    assertThat(admitted(store, "newcomer", 4)).isEqualTo(1);
    assertThat(store.keys()).isEqualTo(1);
    assertThat(store.overflows()).isEqualTo(3);
    store.resetAll();
    assertThat(store.keys()).isZero();
    assertThat(admitted(store, "newcomer", 5)).isEqualTo(4);
  }

  @Test
  void noKeyIsEverOverInATableThatKeepsFillingAndEmptying() {
    MemoryStore store = store(5);
    Random random = new Random(3);
    Map<String, Ledger> ledgers = new HashMap<>();
    for (int step = 0; step < 20_000; step++) {
      time.advance(Duration.ofMinutes(random.nextInt(40)));
      String key = "key-" + random.nextInt(1 + random.nextInt(60));
      if (admitted(store, key, 1) == 1) {
        Ledger ledger = ledgers.computeIfAbsent(key, unused -> new Ledger());
        ledger.add(time.nanos(), 1);
        assertThat(ledger.inLast(Duration.ofDays(1).toNanos(), time.nanos()))
            .isLessThanOrEqualTo(4);
      }
      if (step % 20 == 0) {
        store.sweep();
      }
      assertThat(store.keys()).isLessThanOrEqualTo(5);
    }
    assertThat(store.overflows()).isGreaterThan(1000);
  }

  @Test
  void statisticsTellHowFullTheKeysAre() {
    MemoryStore store = store(1000);
    Limit rates = limit("200/1s, 1000/1d");
    IntStream.rangeClosed(1, 200)
        .forEach(key -> store.takeRates("key-" + key, rates, key, CallKind.INSTANT, 0));

    assertThat(store.snapshot()).isEqualTo(new KeyStatistics(200, 20_100, 200, 0.5, 0.99, 1));
    time.advance(Duration.ofSeconds(1));
    assertThat(store.snapshot()).isEqualTo(new KeyStatistics(200, 20_100, 200, 0.1, 0.198, 0.2));
    time.advance(Duration.ofDays(1));
    assertThat(store.snapshot()).isEqualTo(KeyStatistics.EMPTY);
  }

  @Test
  void mirroredPermitsCountEvenPastTheLimit() {
    MemoryStore store = store(10);
    store.mirror(StoreRequest.take("k", limit, 4, CallKind.INSTANT, 0));
    StoreDecision extra = store.mirror(StoreRequest.take("k", limit, 2, CallKind.INSTANT, 0));

    assertThat(store.snapshot().queueLength()).isEqualTo(6);
    extra.giveBack(2);
    assertThat(store.snapshot().queueLength()).isEqualTo(4);
    assertThat(store.probe("k", limit, 0, 1).retryAfter()).isEqualTo(Duration.ofDays(1));
    assertThat(store.probe("other", limit, 0, 1).allowed()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void noSumOfChargesWrapsAroundIntoRoom(Algorithm algorithm) {
    MemoryStore store = store(10);
    Limit hourly = AlgorithmSettings.of(algorithm).limit("p", "100/1h");
    for (int charge = 0; charge < 10; charge++) {
      store.charge("k", hourly, Long.MAX_VALUE / 8);
      time.advance(Duration.ofMinutes(5));

      assertThat(store.takeRates("k", hourly, 1, CallKind.INSTANT, 0).allowed()).isFalse();
    }
  }

  @Test
  void aMirroredFloodIsBoundedToo() {
    MemoryStore store = store(1);
    for (int key = 0; key < 100_000; key++) {
      store.mirror(StoreRequest.take("key-" + key, limit, 1, CallKind.INSTANT, 0));
    }

    assertThat(store.snapshot().queueLength()).isEqualTo(1 + 1024 * 8);
  }

  @Test
  void keysInOneOverflowWindowKeepTheirOwnBillingDays() {
    MemoryStore store = store(1);
    Limit first = limit("5/month");
    Limit fifteenth = first.in(new BillingCalendar(ZoneOffset.UTC, 15, 0));
    time.advanceTo(Instant.parse("2027-01-20T00:00:00Z"));
    IntStream.range(0, 20_000)
        .forEach(key -> store.takeRates("key-" + key, first, 1, CallKind.INSTANT, 0));

    assertThat(store.takeRates("late", fifteenth, 5, CallKind.INSTANT, 0).allowed()).isTrue();
    time.advanceTo(Instant.parse("2027-02-01T00:00:00Z"));

    assertThat(store.takeRates("late", fifteenth, 1, CallKind.INSTANT, 0).retryAfter()).hasDays(14);
  }

  @Test
  void aLargeTableIsSweptWhenItGrowsOrIsWatchedAndOtherwiseAfterFiveSeconds() {
    MemoryStore store = new MemoryStore("p", 100_000, MemoryAccount.UNBOUNDED, time);
    Limit second = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "1/1s");
    Limit hour = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "1/1h");
    IntStream.range(0, 8000)
        .forEach(key -> store.takeRates("stays" + key, hour, 1, CallKind.INSTANT, 0));
    store.sweep();
    IntToLongFunction leftOf =
        count -> {
          IntStream.range(0, count)
              .forEach(key -> store.takeRates("goes" + key, second, 1, CallKind.INSTANT, 0));
          time.advance(Duration.ofSeconds(1));
          store.sweep();
          return store.keys() - 8000;
        };

    assertThat(IntStream.of(1000, 1001, 1).mapToLong(leftOf)).containsExactly(1000L, 0L, 1L);
    assertThat(store.snapshot().keys()).isEqualTo(8000);
    assertThat(IntStream.of(1, 1, 1, 1, 1, 1).mapToLong(leftOf))
        .containsExactly(0L, 1L, 1L, 1L, 1L, 0L);
  }
}
