package dev.slidegate.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RecentAdmissionsTest {
  private final RecentAdmissions recent = new RecentAdmissions(10);

  @Test
  void itKeepsOnePairForEachInstantSinceItsStart() {
    recent.add(1, 9);
    recent.add(2, 10);
    recent.add(3, 10);
    recent.add(4, 20);

    assertThat(recent.pairs()).containsExactly(10, 5, 20, 4);
  }

  @Test
  void aRefundComesOutOfItsOwnInstantAndTellsWhatCameLater() {
    recent.add(2, 10);
    recent.add(5, 20);
    recent.add(7, 30);

    assertThat(recent.giveBack(3, 20)).isEqualTo(7);
    assertThat(recent.pairs()).containsExactly(10, 2, 20, 2, 30, 7);
    assertThat(recent.giveBack(2, 20)).isEqualTo(7);
    assertThat(recent.pairs()).containsExactly(10, 2, 30, 7);
    assertThat(recent.giveBack(1, 40)).isZero();
    assertThat(recent.pairs()).containsExactly(10, 2, 30, 7);
  }

  /** The newest two are closer in time, but the two in the middle are closer for their age. */
  @Test
  void whenItIsFullThePairThatIsClosestForItsAgeJoinsTheNext() {
    long[] times = LongStream.rangeClosed(1, 32).map(step -> 1000 * step).toArray();
    times[11] = times[10] + 100;
    times[31] = times[30] + 50;
    for (long time : times) {
      recent.add(3, time);
    }

    recent.add(3, 33_000);

    assertThat(recent.pairs()).hasSize(64).containsSequence(10_000, 3, 11_100, 6, 13_000, 3);
    assertThat(recent.giveBack(3, 11_000)).isEqualTo(3 + 21 * 3);
  }
}
