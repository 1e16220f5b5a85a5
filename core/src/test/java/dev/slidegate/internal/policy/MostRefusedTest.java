package dev.slidegate.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.table.LocalState;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.openjdk.jol.info.GraphLayout;

class MostRefusedTest {
  private final ManualTimeSource time = new ManualTimeSource();
  private final KeyLabels labels = new KeyLabels(new LocalState(() -> 0));
  private final Random random = new Random(1);
  private final MostRefused refused = new MostRefused(time, labels, () -> random);

  private void refuse(String key, int times) {
    for (int i = 0; i < times; i++) {
      refused.record(key, false);
    }
  }

  private static MostRefused.Key open(String key, long refusals) {
    return new MostRefused.Key(key, false, refusals);
  }

  @Test
  void listsTheMostRefusedFirstAndSumsOverMinutes() {
    refuse("a", 3);
    refuse("b", 4);
    refuse("c", 1);
    time.advance(Duration.ofMinutes(2));
    refuse("a", 2);

    assertThat(refused.top(2)).containsExactly(open("a", 5), open("b", 4));
  }

  @Test
  void remembersForFiveMinutesAndForgetsWithinSix() {
    refuse("a", 1);
    time.advance(Duration.ofMinutes(5));
    assertThat(refused.top(10)).containsExactly(open("a", 1));
    time.advance(Duration.ofMinutes(1));
    assertThat(refused.top(10)).isEmpty();
  }

  @Test
  void listsASecretByItsLabel() {
    refused.record("alice", true);

    assertThat(refused.top(10))
        .containsExactly(new MostRefused.Key(labels.of("alice", true), true, 1));
  }

  @Test
  void aHeavyKeyOutlastsAFloodOfOneOffKeysWhichStayLight() {
    for (int i = 0; i < 5000; i++) {
      refused.restoreSampling();
      refuse("once-" + i, 1);
      refuse("heavy", i % 20 == 0 ? 1 : 0);
    }

    List<MostRefused.Key> top = refused.top(2);
    assertThat(top.get(0)).isEqualTo(open("heavy", 250));
    assertThat(top.get(1).refusals()).isEqualTo(1);
  }

  @Test
  void memoryDoesNotGrowWithKeysOrTime() {
    for (int i = 0; i < 10_000; i++) {
      refused.restoreSampling();
      refuse("key-" + i, 1);
      time.advance(Duration.ofMillis(200));
    }

    assertThat(GraphLayout.parseInstance(refused).totalSize()).isLessThan(80_000);
  }

  @Test
  void aSampledFloodKeepsItsOrderAndAboutItsSize() {
    for (int i = 0; i < 20_000; i++) {
      refuse("first", 9);
      refuse("second", 1);
    }

    List<MostRefused.Key> top = refused.top(10);
    assertThat(top).extracting(MostRefused.Key::label).containsExactly("first", "second");
    assertThat(top.get(0).refusals()).isCloseTo(180_000, withinPercentage(50));
  }
}
