package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.table.EventualTable;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.time.Timer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The latest writes to one policy. An entry never fails, and reaches the fleet once the store takes
 * it.
 */
public final class AuditTrail {
  private static final int MAX_ENTRIES = 1000;

  private final EventualTable table;
  private final Timer timer;
  private final AtomicLong latestMicros = new AtomicLong();

  /** What became of a write. */
  public enum Result {
    DONE,
    NOT_DONE,
    NOT_KNOWN
  }

  /** The result is spelt as in the configuration, such as {@code not-done}. */
  public record Entry(
      Instant at, String what, String result, @Nullable String note, @Nullable String by) {}

  AuditTrail(String policy, SharedState state, Timer timer) {
    this.table =
        new EventualTable(state.table(policy, "audit", MAX_ENTRIES), timer::nowNanos, MAX_ENTRIES);
    this.timer = timer;
  }

  public void add(String what, Result result, AuditNote audit) {
    add(Long.toHexString(ThreadLocalRandom.current().nextLong()), what, result, audit);
  }

  /** Instances that add the same id make one entry. */
  void add(String id, String what, Result result, AuditNote audit) {
    long nowNanos = timer.nowNanos();
    long wallMicros = (nowNanos + timer.wallClock().driftNanos()) / 1000;
    // Entries keep their order though the clock stands still.
    long micros = latestMicros.updateAndGet(latest -> Math.max(latest + 1, wallMicros));
    table.putNow(
        new Row(
            id,
            what,
            nowNanos + 1000 * (micros - wallMicros) + Rate.MAX_WINDOW_NANOS,
            true,
            micros + " " + Names.of(result),
            audit.note(),
            audit.by()));
  }

  /** Newest first. */
  public List<Entry> entries() {
    return table.rows().stream()
        .map(AuditTrail::entry)
        .sorted(Comparator.comparing(Entry::at).reversed())
        .limit(MAX_ENTRIES)
        .toList();
  }

  private static Entry entry(Row row) {
    String[] words = row.label().split(" ", 2);
    return new Entry(
        Instant.EPOCH.plus(Long.parseLong(words[0]), ChronoUnit.MICROS),
        row.value(),
        words[1],
        row.note(),
        row.by());
  }

  void sweep() {
    table.sweep();
  }
}
