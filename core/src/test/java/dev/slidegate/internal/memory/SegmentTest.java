package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.text.Fingerprinter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openjdk.jol.info.GraphLayout;

class SegmentTest {
  private final Segment segment = new Segment();
  private final Fingerprinter prints = new Fingerprinter(new byte[] {1});

  private List<Entry> fill(int count) {
    List<Entry> entries =
        IntStream.range(0, count).mapToObj(key -> new Entry(prints.of("key-" + key), 0)).toList();
    entries.forEach(segment::add);
    return entries;
  }

  private long slots() {
    long arrayBytes = GraphLayout.parseInstance(segment).getClassSizes().count(Entry[].class);
    return Long.highestOneBit(arrayBytes) / Integer.BYTES;
  }

  @ParameterizedTest
  @CsvSource({"512, 1024", "513, 2048"})
  void itIsAtMostHalfFull(int count, int slots) {
    List<Entry> entries = fill(count);

    assertThat(slots()).isEqualTo(slots);
    assertThat(entries).allMatch(entry -> segment.find(entry.key) == entry);
  }

  @ParameterizedTest
  @CsvSource({"64, 1024", "63, 128"})
  void itShrinksBelowASixteenthFull(int kept, int slots) {
    List<Entry> staying = fill(512).subList(0, kept);

    List<Entry> removed = new ArrayList<>();
    segment.removeIf(entry -> !staying.contains(entry), removed::add);
    assertThat(removed).hasSize(512 - kept);
    assertThat(slots()).isEqualTo(slots);
  }

  @Test
  void noRemovalHidesAnotherKeyHoweverTheyCollide() {
    Random random = new Random(1);
    Map<Long, Entry> present = new HashMap<>();
    // They crowd around the end of the array, and many share a tag.
    long[] keys = random.longs(24).map(bits -> (bits << 39) + random.nextInt(8) - 5).toArray();
    for (int step = 0; step < 5000; step++) {
      long key = keys[random.nextInt(keys.length)];
      if (present.containsKey(key)) {
        assertThat(segment.remove(present.remove(key))).isTrue();
      } else {
        segment.add(present.computeIfAbsent(key, unused -> new Entry(key, 0)));
      }
      for (long each : keys) {
        assertThat(segment.find(each)).isSameAs(present.get(each));
      }
    }
  }

  @Test
  void anEntryIsRemovedOnce() {
    Entry entry = fill(3).get(1);

    assertThat(List.of(segment.remove(entry), segment.remove(entry))).containsExactly(true, false);
  }
}
