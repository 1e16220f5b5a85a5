package dev.slidegate.internal.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.support.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jol.info.GraphLayout;

/** What a window answers beyond the decision itself. */
class WindowTest {
  private static final long SECOND = 1_000_000_000;

  private static Rate rate(Algorithm algorithm, String text) {
    return AlgorithmSettings.of(algorithm).limit("p", text).rate(0);
  }

  /** Under 4/8s, with two permits taken at 1 s and one at 2 s. */
  private static Window used(Algorithm algorithm) {
    Rate rate = rate(algorithm, "4/8s");
    Window window = Window.of(algorithm, rate);
    add(window, rate, 2, SECOND);
    add(window, rate, 1, 2 * SECOND);
    return window;
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDING_LOG,  3, 1, 6, 6, 7, 8, 14",
    "FIXED_WINDOW, 3, 1, 5, 5, 5, 5, 13",
    "TOKEN_BUCKET, 2, 2, 2, 0, 4, 6, 8",
    "LEAKY_BUCKET, 2, 0, 4, 6, 10, 12, 14"
  })
  void tellsItsUsageAndWhenTurnsCome(
      Algorithm algorithm,
      long used,
      long remaining,
      long reset,
      long behindOne,
      long behindThree,
      long behindFour,
      long behindFive) {
    Rate rate = rate(algorithm, "4/8s");
    for (Window window : List.of(used(algorithm), used(algorithm).copy())) {
      assertThat(window.used(rate, 3 * SECOND)).isEqualTo(used);
      assertThat(window.remaining(rate, 3 * SECOND)).isEqualTo(remaining);
      assertThat(window.resetNanos(rate, 3 * SECOND)).isEqualTo(reset * SECOND);
      assertThat(
              LongStream.of(1, 3, 4, 5)
                  .map(ahead -> window.waitNanos(rate, ahead, 1, 3 * SECOND) / SECOND))
          .containsExactly(behindOne, behindThree, behindFour, behindFive);
      assertThat(window.resetNanos(rate, 10 * SECOND)).isZero();
      assertThat(window.remaining(rate, 10 * SECOND)).isEqualTo(4);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCopyIsIndependent(Algorithm algorithm) {
    Rate rate = rate(algorithm, "4/8s");
    Window original = used(algorithm);
    Window copy = original.copy();

    copy.giveBack(2, SECOND);
    add(copy, rate, 9, 3 * SECOND);

    for (long now = 3 * SECOND; now < 12 * SECOND; now += SECOND) {
      assertThat(original.used(rate, now)).isEqualTo(used(algorithm).used(rate, now));
    }
  }

  @ParameterizedTest
  @CsvSource({"SLIDING_LOG, 7", "FIXED_WINDOW, 5", "TOKEN_BUCKET, 4"})
  void tellsWhenNothingCountsAnyMore(Algorithm algorithm, long seconds) {
    assertThat(used(algorithm).clearNanos(rate(algorithm, "4/8s"), 3 * SECOND))
        .isEqualTo(seconds * SECOND);
  }

  @Test
  void aSlidingResetMovesOnToTheNextLiveSlot() {
    Rate rate = rate(Algorithm.SLIDING_LOG, "4/8s");

    assertThat(used(Algorithm.SLIDING_LOG).resetNanos(rate, 9 * SECOND)).isEqualTo(SECOND);
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDING_WINDOW, 1000000/1s, 20, 7",
    "SLIDING_WINDOW, 7/1s, 6, 5",
    "SLIDING_LOG, 100/1s, 99, 5"
  })
  void aSlidingWindowGrowsToItsSlotsAndNoFurther(
      Algorithm algorithm, String text, int slotsInArray, int slotBytes) {
    Rate rate = rate(algorithm, text);
    Window window = Window.of(algorithm, rate(algorithm, "1/1s"));
    long fresh = GraphLayout.parseInstance(window).totalSize();

    for (long now = 0; now < 10 * SECOND; now += 100_003) {
      if (window.waitNanos(rate, 0, 1, now) == 0) {
        add(window, rate, 1, now);
      }
    }

    assertThat(GraphLayout.parseInstance(window).totalSize() - fresh)
        .isEqualTo(ObjectSizes.ofBytes(30 + slotBytes * slotsInArray));
  }

  @Test
  void aKeyThatChangesTierMayHoldMoreSlotsThanEitherTierNeeds() {
    Rate small = rate(Algorithm.SLIDING_WINDOW, "20/1s");
    Rate large = rate(Algorithm.SLIDING_WINDOW, "1000/1s");
    Window window = Window.of(Algorithm.SLIDING_WINDOW, small);

    LongStream.range(0, 20).forEach(now -> add(window, small, 1, now));
    LongStream.range(1, 19).forEach(slot -> add(window, large, 1, slot * SECOND / 19));

    assertThat(window.used(large, SECOND - 1)).isEqualTo(38);
    assertThat(window.used(large, SECOND + 9)).isEqualTo(28);
  }

  @Test
  void aBucketGivesNothingBackForAPermitThatHasDrained() {
    Rate rate = rate(Algorithm.TOKEN_BUCKET, "4/8s");
    Window window = Window.of(Algorithm.TOKEN_BUCKET, rate);
    add(window, rate, 1, SECOND);
    add(window, rate, 3, 4 * SECOND);

    window.giveBack(1, SECOND);

    assertThat(window.used(rate, 4 * SECOND)).isEqualTo(3);
  }

  @Test
  void permitsThatAreGivenBackLeaveNoSlots() {
    Rate rate = rate(Algorithm.SLIDING_LOG, "5/1h");
    Window window = used(Algorithm.SLIDING_LOG);
    add(window, rate, 1, 3 * SECOND);
    long before = GraphLayout.parseInstance(window).totalSize();

    for (long now = 4 * SECOND; now < 1000 * SECOND; now += SECOND) {
      add(window, rate, 1, now);
      window.giveBack(1, now);
    }

    assertThat(GraphLayout.parseInstance(window).totalSize()).isLessThan(before + 64);
  }

  @Test
  void runningTotalsMayWrap() {
    Rate rate = rate(Algorithm.SLIDING_WINDOW, "1000000000000/1ms");
    Window window = Window.of(Algorithm.SLIDING_WINDOW, rate);
    add(window, rate, Long.MAX_VALUE - 5, 0);
    for (int slot = 0; slot < 4; slot++) {
      add(window, rate, Rate.MAX_COUNT / 4, SECOND + slot * 100_000L);
    }

    assertThat(window.waitNanos(rate, 0, Rate.MAX_COUNT / 2, SECOND + 400_000)).isEqualTo(700_000);
  }

  @ParameterizedTest
  @CsvSource({
    "LEAKY_BUCKET, '1/1s, 2/1m', 1s, one pace",
    "TOKEN_BUCKET, '1/1s, 2/1m', 5, as a time",
    "TOKEN_BUCKET, 1/1m, 2s, room for 0 permits",
    "TOKEN_BUCKET, 1000000000000/1s, 2s, room for 2000000000000 permits",
    "TOKEN_BUCKET, 1/365d, 51, over 50 years"
  })
  void anAlgorithmRefusesLimitsThatItCannotHold(
      Algorithm algorithm, String rates, String burst, String cause) {
    assertThatThrownBy(
            () -> new AlgorithmSettings(algorithm, 20, Burst.parse(burst)).limit("p", rates))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({"1/365d, 50, 50", "1/1s, 1s, 1", "500000000000/1s, 2s, 1000000000000"})
  void aBurstMayReachItsBounds(String text, String burst, long capacity) {
    assertThat(
            new AlgorithmSettings(Algorithm.TOKEN_BUCKET, 20, Burst.parse(burst))
                .limit("p", text)
                .capacity())
        .isEqualTo(capacity);
  }

  @Test
  void aCopyKeepsItsSlotsWhenTheOriginalMovesOn() {
    Rate rate = rate(Algorithm.SLIDING_LOG, "4/8s");
    Window original = used(Algorithm.SLIDING_LOG);
    Window copy = original.copy();

    add(original, rate, 4, 9 * SECOND);

    assertThat(copy.resetNanos(rate, 3 * SECOND)).isEqualTo(6 * SECOND);
    assertThat(copy.used(rate, 9 * SECOND)).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDING_WINDOW, 3, 333334, 4",
    "SLIDING_WINDOW, 4, 250000, 5",
    "SLIDING_WINDOW, 5, 1, 5",
    "SLIDING_LOG, 4, 1, 5",
    "FIXED_WINDOW, 4, 1, 1"
  })
  void slotsCoverTheWindow(Algorithm algorithm, int subWindows, long slotNanos, int maxSlots) {
    assertThat(
            new AlgorithmSettings(algorithm, subWindows, Burst.DEFAULT).limit("p", "5/1ms").rate(0))
        .extracting(Rate::slotNanos, Rate::maxSlots)
        .containsExactly(slotNanos, maxSlots);
  }

  @ParameterizedTest
  @CsvSource({"'1,000', 1000", "120 seconds, 2m", "0ms, 0s"})
  void aBurstIsShownInItsCleanForm(String typed, String shown) {
    assertThat(Burst.parse(typed)).hasToString(shown);
  }

  private static void add(Window window, Rate rate, long cost, long nowNanos) {
    window.add(rate, cost, nowNanos, false, MemoryAccount.UNBOUNDED);
  }

  /** Costs of every size make the ring widen, and pauses of every length move its base. */
  @ParameterizedTest
  @ValueSource(strings = {"100/1ms", "3/1m", "70000/1d", "1000000000000/366d"})
  void aLogStaysExactWhateverItsSlotsHold(String text) {
    Rate rate = rate(Algorithm.SLIDING_LOG, text);
    Window window = Window.of(Algorithm.SLIDING_LOG, rate);
    Random random = new Random(rate.count());
    Ledger ledger = new Ledger();
    List<Ledger.Permit> open = new ArrayList<>();
    long now = 0;
    for (int step = 0; step < 1500; step++) {
      now += random.nextLong(rate.windowNanos() * (random.nextInt(100) == 0 ? 60 : 1) / 20);
      long cost = 1 + random.nextLong(1L << random.nextInt(1 + step / 40));
      add(window, rate, cost, now);
      open.add(ledger.add(now, cost));
      while (!open.isEmpty() && random.nextInt(3) == 0) {
        Ledger.Permit back = open.remove(Math.max(0, open.size() - 1 - random.nextInt(60)));
        window.giveBack(back.cost(), back.nanos());
        ledger.giveBack(back);
      }
      long later = now + random.nextLong(rate.windowNanos());
      assertThat(window.used(rate, later))
          .as("step %d", step)
          .isEqualTo(ledger.inLast(rate.windowNanos(), later));
    }
  }
}
