package dev.slidegate.internal.figures;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.table.Publisher;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.time.Timer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/*
 * The figures of the policies on one store. Each instance publishes its totals and its minutes as rows of
 * one shared table, so any instance can answer for the fleet from its own copy. The rows ride on the poll
 * of the tables and may be lost: what the copy lacks is simply offered again. In memory the table is this
 * instance's alone.
 */
public final class Figures implements Publisher {
  /** A row, its id and its nodes in a copy, without its texts. */
  static final int ROW_BYTES = 300;

  private static final long MAX_HISTORY_BYTES = 16 << 20;
  private static final long ALIVE_NANOS = TimeUnit.SECONDS.toNanos(35);
  private static final long RENEWAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** A poll that carries more could time out, and so count as an outage. */
  private static final int MAX_BYTES_AT_ONCE = 64_000;

  private static final int MAX_ROWS_AT_ONCE = 24;

  private final Supplier<Instance> self;
  private final SharedState state;
  private final Timer timer;
  private final TableCopy table;
  private final Recorder recorder;
  private final Archive archive;
  private int turn;

  public Figures(Supplier<Instance> self, SharedState state, Timer timer, MemoryBudget budget) {
    long historyBytes = Math.min(MAX_HISTORY_BYTES, budget.maxBytes() / 4);
    this.self = self;
    this.state = state;
    this.timer = timer;
    this.table =
        Objects.requireNonNullElseGet(state.published(), () -> new TableCopy(timer::nowNanos));
    this.recorder = new Recorder(self, timer, historyBytes / 8);
    this.archive = new Archive(recorder, historyBytes);
    account(table, budget.newAccount());
  }

  private static void account(TableCopy table, MemoryAccount memory) {
    Map<String, Long> held = new HashMap<>();
    Consumer<String> count =
        id -> {
          Row row = table.find(id);
          Long before = row == null ? held.remove(id) : held.put(id, bytes(row));
          memory.add((row == null ? 0 : bytes(row)) - (before == null ? 0 : before));
        };
    // Listeners run under this lock too.
    synchronized (table) {
      table.listen(count);
      table.rows().forEach(row -> count.accept(row.id()));
    }
  }

  static long bytes(Row row) {
    return (long) ROW_BYTES + row.value().length() + row.label().length();
  }

  public void add(Source policy) {
    recorder.add(policy);
  }

  /** Call it about once a second. */
  public void sample() {
    recorder.sample();
    if (!state.isFleetWide()) {
      synchronized (this) {
        recorder.minutes(table).values().forEach(table::put);
        archive.upkeep(rows()).forEach(table::put);
        table.sweep();
      }
    }
  }

  @Override
  public List<Row> due(boolean current, boolean leaving) {
    recorder.sample();
    long nowNanos = timer.nowNanos();
    List<Row> due = new ArrayList<>();
    recorder
        .totals()
        .forEach(
            (id, text) -> {
              Row stored = table.find(id.toString());
              if (leaving && stored != null) {
                due.add(id.removal());
              } else if (!leaving
                  && (stored == null
                      || !stored.value().equals(text)
                      || stored.untilNanos() - ALIVE_NANOS + RENEWAL_NANOS <= nowNanos)) {
                due.add(id.row(text, "", nowNanos + ALIVE_NANOS));
              }
            });
    due.addAll(recorder.minutes(table).values());
    Map<RowId, Row> rows = rows();
    if (current && !leaving && isFirstAlive(rows.keySet())) {
      due.addAll(archive.upkeep(rows));
    }
    return some(due);
  }

  private boolean isFirstAlive(Set<RowId> rows) {
    return rows.stream()
        .noneMatch(
            id -> id.kind() == RowId.Kind.TOTALS && id.instance().compareTo(self.get().id()) < 0);
  }

  /** Each call starts where the last left off, so rows that always change keep no others back. */
  private List<Row> some(List<Row> due) {
    List<Row> some = new ArrayList<>();
    for (long bytes = 0;
        bytes < MAX_BYTES_AT_ONCE && some.size() < Math.min(MAX_ROWS_AT_ONCE, due.size()); ) {
      turn = (turn + 1) % due.size();
      some.add(due.get(turn));
      bytes += bytes(due.get(turn));
    }
    return some;
  }

  private Map<RowId, Row> rows() {
    Map<RowId, Row> rows = new HashMap<>();
    for (Row row : table.rows()) {
      RowId id = RowId.of(row);
      if (id != null) {
        rows.put(id, row);
      }
    }
    return rows;
  }

  /** The figures as they stand, with this instance's own up to the moment. */
  public FiguresView view() {
    recorder.sample();
    Map<RowId, Row> own = recorder.minutes(table);
    Map<RowId, Row> rows = rows();
    rows.putAll(own);
    long nowNanos = timer.nowNanos();
    recorder.totals().forEach((id, text) -> rows.put(id, id.row(text, "", nowNanos + ALIVE_NANOS)));
    return new FiguresView(
        rows,
        recorder.epochNanos(),
        row -> timer.wallClock().instant(row.untilNanos() - ALIVE_NANOS));
  }
}
