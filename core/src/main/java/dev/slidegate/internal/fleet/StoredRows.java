package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A shared store's {@link Rows} through whichever link works, with their ends on this instance's
 * clock.
 */
record StoredRows(Connection connection, StoreClock clock, TimeSource time) {

  CompletableFuture<SharedTable.Put> put(Rows.Write write) {
    return connection.run(link -> link.rows().put(relative(write), clock.micros()));
  }

  CompletableFuture<Boolean> remove(String table, String id, @Nullable Row unchanged) {
    return connection.run(link -> link.rows().remove(table, id, unchanged, clock.micros()));
  }

  CompletableFuture<Boolean> clear(String table) {
    return connection.run(link -> link.rows().clear(table, clock.micros()).thenApply(done -> true));
  }

  /** Blocks. */
  Rows.Log changesAfter(Rows.Position position, List<Rows.Write> first) {
    long micros = clock.micros();
    Rows.Log log =
        connection
            .run(
                link ->
                    link.rows()
                        .changesAfter(
                            position, first.stream().map(this::relative).toList(), micros))
            .join();
    List<Rows.Change> changes = log.changes();
    return new Rows.Log(changes == null ? null : absolute(changes, micros), log.position());
  }

  /** Blocks, and gives the rows by table and id. */
  Map<String, Map<String, Row>> all() {
    Map<String, Map<String, Row>> tables = new HashMap<>();
    List<Rows.Change> page = List.of();
    do {
      Rows.Change last = page.isEmpty() ? null : page.get(page.size() - 1);
      long micros = clock.micros();
      page = absolute(connection.run(link -> link.rows().rowsAfter(last, micros)).join(), micros);
      for (Rows.Change each : page) {
        Row row = Objects.requireNonNull(each.row());
        tables.computeIfAbsent(each.table(), unused -> new HashMap<>()).put(row.id(), row);
      }
    } while (page.size() == Rows.PAGE);
    return tables;
  }

  private Rows.Write relative(Rows.Write write) {
    return new Rows.Write(
        write.table(),
        write.row().shifted(-time.nanos()),
        write.onlyIfLonger(),
        write.maxRows(),
        write.unchanged());
  }

  private List<Rows.Change> absolute(List<Rows.Change> changes, long askedMicros) {
    long nowNanos = askedMicros == StoreClock.OWN_MICROS ? time.nanos() : 1000 * askedMicros;
    return changes.stream()
        .map(
            change ->
                change.row() == null
                    ? change
                    : new Rows.Change(
                        change.table(),
                        change.id(),
                        Objects.requireNonNull(change.row()).shifted(nowNanos)))
        .toList();
  }
}
