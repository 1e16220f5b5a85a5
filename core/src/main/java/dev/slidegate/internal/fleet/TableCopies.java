package dev.slidegate.internal.fleet;

import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.table.TableCopy;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/*
 * This instance's copies of all shared tables, which follow the store's log of changes. If the log no
 * longer has their position, as after a long outage or a failover, all rows are read afresh. Until that is
 * done, the old ones hold.
 *
 * A row that the first instance wrote names the store's epoch. If it is gone or another, the store has
 * come back empty, and each instance puts back the rows that it knows. One that comes a minute after the
 * first does not, since it would bring back what has been removed meanwhile.
 */
final class TableCopies {
  /** No policy's table has a name without a slash. */
  static final String GENERAL = "general";

  static final String INSTANCES = "instances";
  static final String FIGURES = "figures";
  static final String EPOCH = "epoch";

  private static final System.Logger LOG = System.getLogger(TableCopies.class.getName());
  private static final long RESTORING_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final long RESTORED_NANOS = TimeUnit.DAYS.toNanos(30);

  /** Done once every copy has been complete. */
  final CompletableFuture<Void> loaded = new CompletableFuture<>();

  final List<Consumer<String>> lossListeners = new CopyOnWriteArrayList<>();

  private final StoredRows store;
  private final Map<String, TableCopy> byName = new ConcurrentHashMap<>();
  private Rows.Position position = Rows.Position.START;

  TableCopies(StoredRows store) {
    this.store = store;
  }

  TableCopy of(String table) {
    return byName.computeIfAbsent(table, unused -> new TableCopy(store.time()));
  }

  /** Has a copy follow another table than it did, if any. */
  synchronized void follow(String table, TableCopy copy) {
    byName.values().remove(copy);
    TableCopy before = byName.put(table, copy);
    copy.replaceAll(
        before == null
            ? Map.of()
            : before.rows().stream().collect(Collectors.toMap(Row::id, row -> row)));
  }

  /** Blocks, and is for one thread only. */
  void catchUp(List<Rows.Write> writes) {
    List<Rows.Write> first = writes;
    for (boolean more = true; more; first = List.of()) {
      Rows.Log log = store.changesAfter(position, first);
      List<Rows.Change> changes = log.changes();
      if (changes == null) {
        reload();
      } else {
        changes.forEach(this::apply);
      }
      position = log.position();
      more = changes == null || changes.size() == Rows.PAGE;
    }
    loaded.complete(null);
  }

  private synchronized void apply(Rows.Change change) {
    TableCopy copy = of(change.table());
    Row row = change.row();
    String id = change.id();
    if (row != null) {
      copy.put(row);
      copy.sweep(); // No policy of this instance may be looking after the table.
    } else if (id != null) {
      copy.remove(id);
    } else {
      copy.replaceAll(Map.of());
    }
  }

  /** Rows that change meanwhile are in the log after the position from which this started. */
  private void reload() {
    Map<String, Map<String, Row>> stored = store.all();
    Row known = of(GENERAL).find(EPOCH);
    if (known == null || known.equals(stored.getOrDefault(GENERAL, Map.of()).get(EPOCH))) {
      replaceAll(stored);
      return;
    }
    restore(known.value(), stored);
    replaceAll(store.all());
    LOG.log(
        System.Logger.Level.ERROR,
        store.connection().backend().kind().title()
            + " has come back empty, so every count in it has started afresh. Overrides, pauses and fleet changes have been put back.");
    lossListeners.forEach(listener -> listener.accept(known.value()));
  }

  private synchronized void replaceAll(Map<String, Map<String, Row>> stored) {
    // This one says which tables the others follow.
    of(GENERAL).replaceAll(stored.getOrDefault(GENERAL, Map.of()));
    stored.keySet().forEach(this::of);
    byName.forEach((name, copy) -> copy.replaceAll(stored.getOrDefault(name, Map.of())));
  }

  private void restore(String lostEpoch, Map<String, Map<String, Row>> stored) {
    long nowNanos = store.time().nanos();
    String id = "restored/" + lostEpoch;
    Row restored = stored.getOrDefault(GENERAL, Map.of()).get(id);
    if (restored != null && restored.untilNanos() - RESTORED_NANOS + RESTORING_NANOS < nowNanos) {
      return;
    }
    Queue<CompletableFuture<?>> underWay = new ArrayDeque<>();
    byName.forEach(
        (table, copy) -> {
          for (Row row : table.equals(INSTANCES) ? List.<Row>of() : copy.rows()) {
            // A new instance may have chosen another secret or spelling, by which the rows would
            // not be found.
            if (table.equals(GENERAL)
                ? !row.id().equals(EPOCH)
                : !stored.getOrDefault(table, Map.of()).containsKey(row.id())) {
              underWay.add(
                  store.put(
                      new Rows.Write(table, row, !table.equals(GENERAL), SharedTable.MAX_ROWS)));
            }
            if (underWay.size() > 8) {
              underWay.remove().join();
            }
          }
        });
    underWay.forEach(CompletableFuture::join);
    if (restored == null) {
      note(id, "", nowNanos + RESTORED_NANOS).join();
    }
    note(EPOCH, UUID.randomUUID().toString(), Row.FOREVER).join();
  }

  /** Writes a general row, unless one with its id ends no sooner. */
  CompletableFuture<SharedTable.Put> note(String id, String value, long untilNanos) {
    return store.put(
        new Rows.Write(
            GENERAL,
            new Row(id, value, untilNanos, false, id, null, null),
            true,
            SharedTable.MAX_ROWS));
  }
}
