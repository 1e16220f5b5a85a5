package dev.slidegate.internal.table;

import dev.slidegate.TimeSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** This instance's copy of a table, which decisions read without a lock or a round trip. */
public final class TableCopy {
  private final TimeSource time;
  private final Map<String, Row> byId = new ConcurrentHashMap<>();
  private final NavigableSet<Row> byEnd =
      new TreeSet<>(Comparator.comparingLong(Row::untilNanos).thenComparing(Row::id));
  private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();

  public TableCopy(TimeSource time) {
    this.time = time;
  }

  /** Tells a listener the id of each row that comes, changes or goes. It must be brief. */
  public void listen(Consumer<String> listener) {
    listeners.add(listener);
  }

  public boolean isEmpty() {
    return byId.isEmpty();
  }

  /** Null if there is no such row, or it has ended. */
  public @Nullable Row find(String id) {
    Row row = byId.get(id);
    return row == null || (row.untilNanos() != Row.FOREVER && row.untilNanos() <= time.nanos())
        ? null
        : row;
  }

  /** The rows that have not ended, those that end soonest first. */
  public synchronized List<Row> rows() {
    sweep();
    return List.copyOf(byEnd);
  }

  public synchronized void put(Row row) {
    Row before = byId.put(row.id(), row);
    if (before != null) {
      byEnd.remove(before);
    }
    byEnd.add(row);
    listeners.forEach(listener -> listener.accept(row.id()));
  }

  /** Says whether there was such a row that had not ended. */
  public synchronized boolean remove(String id) {
    boolean live = find(id) != null;
    Row before = byId.remove(id);
    if (before != null) {
      byEnd.remove(before);
      listeners.forEach(listener -> listener.accept(id));
    }
    return live;
  }

  /** Removes this very row, and leaves a newer one. */
  public synchronized boolean remove(Row row) {
    return row.equals(byId.get(row.id())) && remove(row.id());
  }

  /** Leaves exactly these rows. A row that stays is never absent meanwhile. */
  public synchronized void replaceAll(Map<String, Row> rows) {
    rows.values().forEach(this::put);
    List.copyOf(byId.keySet()).stream().filter(id -> !rows.containsKey(id)).forEach(this::remove);
  }

  /** Drops the rows that have ended. */
  public synchronized void sweep() {
    while (!byEnd.isEmpty() && byEnd.first().untilNanos() <= time.nanos()) {
      remove(byEnd.first().id());
    }
  }

  /** Makes room for one more row if it can, and says whether there is room. */
  synchronized boolean makeRoom(int maxRows) {
    sweep();
    if (byId.size() >= maxRows) {
      byEnd.stream().filter(Row::replaceable).findFirst().ifPresent(row -> remove(row.id()));
    }
    return byId.size() < maxRows;
  }
}
