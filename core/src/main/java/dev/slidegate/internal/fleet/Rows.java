package dev.slidegate.internal.fleet;

import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A shared store's small tables, and the log of their changes. Here a row's {@code untilNanos} is
 * the time that it has left. Each method takes the {@linkplain StoreClock#micros clock} to go by.
 */
public interface Rows {
  /**
   * A reply with fewer changes or rows than this has the last of them. A row of figures can have 16
   * KB, and decisions wait behind a reply.
   */
  int PAGE = 100;

  /** A place in the log. The stamp tells histories apart, such as those around a failover. */
  record Position(long number, long stamp) {
    public static final Position START = new Position(0, 0);
  }

  /** A row that was written, one that was removed, or with no id a table that was cleared. */
  record Change(String table, @Nullable String id, @Nullable Row row) {}

  /**
   * Some of the log.
   *
   * @param changes null if the log no longer has the position that was asked for
   * @param position the one after these changes, or else the log's end
   */
  record Log(@Nullable List<Change> changes, Position position) {}

  /** As {@link SharedTable#put}, or with an unchanged row as {@link SharedTable#putIfUnchanged}. */
  record Write(String table, Row row, boolean onlyIfLonger, int maxRows, @Nullable Row unchanged) {
    public Write(String table, Row row, boolean onlyIfLonger, int maxRows) {
      this(table, row, onlyIfLonger, maxRows, null);
    }
  }

  CompletableFuture<SharedTable.Put> put(Write write, long clockMicros);

  /** Removes a row, or only one with a given content. Completes with whether there was one. */
  CompletableFuture<Boolean> remove(
      String table, String id, @Nullable Row unchanged, long clockMicros);

  CompletableFuture<?> clear(String table, long clockMicros);

  /**
   * Reads the log, after writes that may fail unnoticed. One command does both, since some are
   * billed.
   */
  CompletableFuture<Log> changesAfter(Position position, List<Write> first, long clockMicros);

  /** The next rows of all tables, after one that an earlier call gave. */
  CompletableFuture<List<Change>> rowsAfter(@Nullable Change last, long clockMicros);
}
