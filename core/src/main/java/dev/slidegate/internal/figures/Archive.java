package dev.slidegate.internal.figures;

import dev.slidegate.internal.table.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;

/*
 * Folds the instances' rows of a past minute into one row for the fleet, so that a day takes the same
 * space for any number of instances. A history row names those that it includes, and they are removed only
 * once it is seen to. So every step can be lost or repeated, and two instances may take it at once.
 */
final class Archive {
  /** Until then a minute can be read by instance, and in steps. */
  static final int RECENT_MINUTES = 6;

  private static final int KEYS_PER_POLICY = 10;
  private static final int MINUTES_AT_ONCE = 8;

  private final Recorder recorder;
  private final long maxBytes;

  Archive(Recorder recorder, long maxBytes) {
    this.recorder = recorder;
    this.maxBytes = maxBytes;
  }

  /** The next writes that bring the table into order. */
  List<Row> upkeep(Map<RowId, Row> table) {
    long firstRecent = Math.floorDiv(recorder.epochNanos(), Recorder.MINUTE_NANOS) - RECENT_MINUTES;
    List<Row> writes = new ArrayList<>();
    NavigableMap<RowId, List<RowId>> due = new TreeMap<>(Comparator.comparingLong(RowId::minute));
    NavigableMap<RowId, Row> history = new TreeMap<>(Comparator.comparingLong(RowId::minute));
    table.forEach(
        (id, row) -> {
          if (id.kind() == RowId.Kind.HISTORY) {
            history.put(id, row);
          } else if (id.kind() == RowId.Kind.MINUTE && id.isIncludedIn(table.get(id.history()))) {
            writes.add(id.removal());
          } else if (id.kind() == RowId.Kind.MINUTE && id.minute() < firstRecent) {
            due.computeIfAbsent(id.history(), unused -> new ArrayList<>()).add(id);
          }
        });
    due.entrySet().stream()
        .limit(MINUTES_AT_ONCE)
        .forEach(each -> writes.add(fold(each.getKey(), each.getValue(), table)));
    long bytes = 0;
    for (Map.Entry<RowId, Row> newest : history.descendingMap().entrySet()) {
      bytes += Figures.bytes(newest.getValue());
      if (bytes > maxBytes && !due.containsKey(newest.getKey())) {
        writes.add(newest.getKey().removal());
      }
    }
    return writes;
  }

  private Row fold(RowId id, List<RowId> parts, Map<RowId, Row> table) {
    Map<String, Tally> sums = new HashMap<>();
    StringJoiner authors = new StringJoiner(" ");
    Row before = table.get(id);
    if (before != null) {
      Tallies.addTo(sums, before.value(), null);
      authors.add(before.label());
    }
    for (RowId part : parts) {
      Tallies.addTo(sums, Objects.requireNonNull(table.get(part)).value(), null);
      authors.add(part.author());
    }
    sums.replaceAll((policy, tally) -> tally.inOneStep());
    int chars = (int) (maxBytes / Recorder.DAY_MINUTES) - Figures.ROW_BYTES - authors.length();
    return id.row(
        Tallies.pack(sums, KEYS_PER_POLICY, chars),
        authors.toString(),
        recorder.endNanos(id.minute()));
  }
}
