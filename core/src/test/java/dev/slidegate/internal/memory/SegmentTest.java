package dev.slidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.text.Fingerprinter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

  private long chains() {
    long arrayBytes = GraphLayout.parseInstance(segment).getClassSizes().count(Object[].class);
    return Long.highestOneBit(arrayBytes) / Integer.BYTES;
  }

  @ParameterizedTest
  @CsvSource({"512, 1024", "513, 2048"})
  void itIsAtMostHalfFullAndItsChainsAreShort(int count, int chains) {
    List<Entry> entries = fill(count);

    assertThat(chains()).isEqualTo(chains);
    assertThat(entries)
        .allMatch(
            entry -> Stream.iterate(entry, Objects::nonNull, each -> each.nextInChain).count() < 8);
  }

  @ParameterizedTest
  @CsvSource({"64, 1024", "63, 128"})
  void itShrinksBelowASixteenthFull(int kept, int chains) {
    List<Entry> staying = fill(512).subList(0, kept);

    List<Entry> removed = new ArrayList<>();
    segment.removeIf(entry -> !staying.contains(entry), removed::add);
    assertThat(removed).hasSize(512 - kept);
    assertThat(chains()).isEqualTo(chains);
  }

  @Test
  void anEntryIsRemovedOnce() {
    Entry entry = fill(3).get(1);

    assertThat(List.of(segment.remove(entry), segment.remove(entry))).containsExactly(true, false);
  }
}
