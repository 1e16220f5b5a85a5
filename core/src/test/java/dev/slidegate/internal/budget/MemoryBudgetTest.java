package dev.slidegate.internal.budget;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.window.Window;
import dev.slidegate.support.Ledger;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jol.info.GraphLayout;

class MemoryBudgetTest {
  private static final long MAX_BYTES = 4_000_000;

  private final ManualTimeSource time = new ManualTimeSource();
  private final MemoryBudget budget = new MemoryBudget(MAX_BYTES);

  private static long fill(MemoryAccount account) {
    while (account.tryReserve(100)) {}
    return account.heldBytes();
  }

  @Test
  void floodedPoliciesLeaveEveryOtherItsShare() {
    List<MemoryAccount> accounts = Stream.generate(budget::newAccount).limit(10).toList();

    List<Long> held = accounts.stream().map(MemoryBudgetTest::fill).toList();

    assertThat(held.get(0)).isGreaterThan(MAX_BYTES / 2);
    assertThat(held).allMatch(bytes -> bytes >= MAX_BYTES / 40);
    assertThat(budget.usedBytes()).isLessThanOrEqualTo(MAX_BYTES);
  }

  @Test
  void aPolicyKeepsItsShareThoughAnotherOverdraws() {
    MemoryAccount flooded = budget.newAccount();
    MemoryAccount quiet = budget.newAccount();
    flooded.add(MAX_BYTES);

    assertThat(fill(quiet)).isEqualTo(MAX_BYTES / 8);
    assertThat(flooded.freeBytes()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void theBooksAreRealBytesAndReturnToZero(Algorithm algorithm) {
    MemoryStore store = new MemoryStore("p", Integer.MAX_VALUE, budget.newAccount(), time);
    Limit limit = AlgorithmSettings.of(algorithm).limit("p", "100/1s, 900 per calendar day");
    long emptyBytes = GraphLayout.parseInstance(store).totalSize();
    for (int round = 0; round < 30; round++) {
      CallKind kind = round % 7 == 0 ? CallKind.INSTANT : CallKind.OPEN;
      IntStream.range(0, 1000).forEach(key -> store.takeRates("key-" + key, limit, 1, kind, 0));
      time.advance(Duration.ofMillis(30));
    }

    long realBytes = GraphLayout.parseInstance(store).totalSize() - emptyBytes;
    assertThat((double) budget.usedBytes() / realBytes).isBetween(0.98, 1.1);
    time.advance(Duration.ofDays(2));
    store.sweep();
    assertThat(budget.usedBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFloodStopsWhereTheStoreForetoldAndItsBytesReturn(boolean ownLimits) {
    MemoryAccount account = budget.newAccount();
    MemoryStore store = new MemoryStore("p", Integer.MAX_VALUE, account, time);
    if (ownLimits) {
      store.expectOwnLimits();
    }
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "100/1m");
    long roomBytes = account.freeBytes();
    assertThat(store.maxKeys()).isBetween(roomBytes / 256, roomBytes / 100);
    IntStream.range(0, 100)
        .forEach(key -> store.takeRates("key-" + key, limit, 1, CallKind.INSTANT, 0));
    long foretold = store.maxKeys();

    IntStream.range(0, 25_000)
        .forEach(key -> store.takeRates("key-" + key, limit, 1, CallKind.INSTANT, 0));

    assertThat(store.keys()).isEqualTo(foretold).isEqualTo(roomBytes / (ownLimits ? 252 : 124));
    assertThat(store.holds("key-0")).isTrue();
    assertThat(store.holds("key-24999")).isFalse();
    time.advance(Duration.ofMinutes(1));
    store.sweep();
    assertThat(budget.usedBytes()).isZero();
  }

  @Test
  void aCallInFlightIsInTheBooksAndTheUsageUntilItEnds() {
    MemoryStore store = new MemoryStore("p", Integer.MAX_VALUE, budget.newAccount(), time);
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "3 concurrent");

    StoreDecision call = store.decide(StoreRequest.take("k", limit, 1, CallKind.OPEN, 0));

    assertThat(budget.usedBytes()).isPositive();
    assertThat(call.remaining()).isEqualTo(2);
    assertThat(store.probe("k", limit, 0, 1).remaining()).isEqualTo(2);
    assertThat(store.usage("k", limit).join().rates().get(0).remaining()).isEqualTo(2);
    call.openCall().end(false);
    assertThat(budget.usedBytes()).isZero();
  }

  /** Whatever room a window gets, it is never over, and hardly early once it has a few slots. */
  @ParameterizedTest
  @ValueSource(ints = {0, 48, 112, 300})
  void aWindowThatCannotGrowMergesAndIsOnlyStricter(int roomBytes) {
    MemoryAccount account = new MemoryBudget(2L * roomBytes).newAccount();
    Rate rate = AlgorithmSettings.of(Algorithm.SLIDING_LOG).limit("p", "200/1s").rate(0);
    Window window = Window.of(Algorithm.SLIDING_LOG, rate);
    Ledger ledger = new Ledger();
    Random random = new Random(roomBytes);
    Deque<Ledger.Permit> recent = new ArrayDeque<>();
    long now = 0;
    for (int step = 0; step < 4000; step++) {
      now += random.nextInt(12_000_000);
      if (window.waitNanos(rate, 0, 1, now) == 0) {
        window.add(rate, 1, now, true, account);
        recent.add(ledger.add(now, 1));
      }
      if (recent.size() > 20 && random.nextInt(4) == 0) {
        window.giveBack(1, recent.peek().nanos());
        ledger.giveBack(recent.peek());
      }
      if (recent.size() > 20) {
        recent.remove();
      }
      long most = roomBytes < 300 ? 200 : ledger.inLast(1_080_000_000, now);
      assertThat(window.used(rate, now))
          .as("step %d", step)
          .isBetween(ledger.inLast(1_000_000_000, now), most);
    }
    assertThat(account.heldBytes()).isLessThanOrEqualTo(Math.max(64, 2L * roomBytes));
  }

  /** The second cost outgrows the bytes that the ring has for a total. */
  @ParameterizedTest
  @ValueSource(longs = {0, 1000})
  void aWindowSlidesOnThoughTheBudgetHasNoRoomAtAll(long laterCost) {
    MemoryAccount full = new MemoryBudget(0).newAccount();
    Rate rate = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "100/1m").rate(0);
    Window window = Window.of(Algorithm.SLIDING_WINDOW, rate);
    long now = 0;
    for (int call = 0; call < 200; call++, now += Duration.ofSeconds(20).toNanos()) {
      long cost = call < 20 ? 1 : Math.max(1, laterCost);
      window.add(rate, cost, now, false, full);

      assertThat(window.used(rate, now)).as("call %d", call).isLessThanOrEqualTo(7 * cost);
    }
    assertThat(full.heldBytes())
        .isEqualTo(window.bytes() - Window.of(Algorithm.SLIDING_WINDOW, rate).bytes())
        .isLessThanOrEqualTo(64);
  }

  @Test
  void aLogTakesAnyCountAndMergesPastAHundredThousandEntries() {
    Rate rate = AlgorithmSettings.of(Algorithm.SLIDING_LOG).limit("p", "5,000,000,000/1s").rate(0);
    Window window = Window.of(Algorithm.SLIDING_LOG, rate);
    for (long call = 1; call <= 500_000; call++) {
      window.add(rate, 1, call * 4000, false, MemoryAccount.UNBOUNDED);
    }

    assertThat(window.used(rate, 2_000_000_000)).isBetween(250_000L, 250_010L);
    assertThat(window.bytes()).isLessThan(1_700_000);
  }
}
