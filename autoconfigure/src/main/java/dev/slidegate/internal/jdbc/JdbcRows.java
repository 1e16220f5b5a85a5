package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.Rows;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.text.KeyDigests;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.jspecify.annotations.Nullable;

/*
 * The shared tables in slidegate_rows. Each write takes the next version from the application's head, which
 * it locks, so the rows in the order of their versions are the log. A removed row stays for an hour, to tell of
 * its removal. Whoever has not read past the head's floor may have missed one, and reads all rows afresh.
 */
final class JdbcRows implements Rows {
  private static final long REMOVED_MICROS = TimeUnit.HOURS.toMicros(1);
  private static final List<String> KEY = List.of("app", "tab", "id");
  private static final List<String> OTHERS = List.of("version", "ends", "kind", "content");
  private static final String SELECT =
      "SELECT version, ends, kind, content FROM slidegate_rows WHERE app = ? AND ";

  /** The kinds of row. */
  private static final long FIRM = 0;

  private static final long REPLACEABLE = 1;
  private static final long REMOVED = 2;

  private final long app;
  private final KeyRows.Id headId;
  private final Runner runner;

  /** Runs transactions in order, without blocking. */
  interface Runner {
    <T> CompletableFuture<T> run(Transaction.Work<T> work);
  }

  private record Stored(long version, long endsMicros, long kind, String table, Row row) {
    Change change(long nowMicros) {
      return new Change(
          table,
          row.id(),
          kind == REMOVED
              ? null
              : row.withEnd(
                  endsMicros == Row.FOREVER ? Row.FOREVER : 1000 * (endsMicros - nowMicros)));
    }

    boolean isLive(long nowMicros) {
      return kind != REMOVED && endsMicros > nowMicros;
    }
  }

  /** The locked head, and the writes that it numbers. */
  private final class Head {
    final Transaction transaction;
    final KeyRows locked;
    final long nowMicros;
    final long stamp;
    long version;
    long floor;

    Head(Transaction transaction, long clockMicros) throws SQLException {
      this.transaction = transaction;
      this.locked = new KeyRows(transaction, List.of(headId));
      this.nowMicros = clockMicros == StoreClock.OWN_MICROS ? locked.nowMicros() : clockMicros;
      ByteBuffer fields = ByteBuffer.wrap(locked.bytes(headId));
      boolean exists = fields.hasRemaining();
      this.stamp =
          exists ? fields.getLong() : ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
      this.version = exists ? fields.getLong() : 0;
      this.floor = exists ? fields.getLong() : 0;
    }

    void write(String table, Row row, long endsMicros, long kind) {
      transaction.write(
          transaction
              .dialect()
              .upsert(
                  "slidegate_rows",
                  KEY,
                  OTHERS,
                  false,
                  List.of(
                      List.of(
                          app,
                          JdbcBackend.hash(table),
                          id(row.id()),
                          ++version,
                          endsMicros,
                          kind,
                          content(table, row)))));
    }

    <T> T saved(T result) {
      locked.put(
          headId,
          ByteBuffer.allocate(3 * Long.BYTES)
              .putLong(stamp)
              .putLong(version)
              .putLong(floor)
              .array(),
          Long.MAX_VALUE / 2);
      locked.write();
      return result;
    }
  }

  JdbcRows(long app, Runner runner) {
    this.app = app;
    this.headId = KeyRows.Id.of(app, JdbcBackend.NO_DIGEST, -1);
    this.runner = runner;
  }

  @Override
  public CompletableFuture<SharedTable.Put> put(Write write, long clockMicros) {
    return runner.run(
        transaction -> {
          Head head = new Head(transaction, clockMicros);
          SharedTable.Put put = put(head, write);
          return put == SharedTable.Put.WRITTEN ? head.saved(put) : put;
        });
  }

  private SharedTable.Put put(Head head, Write write) throws SQLException {
    Row row = write.row();
    long endsMicros =
        row.untilNanos() == Row.FOREVER
            ? Row.FOREVER
            : head.nowMicros + (Math.max(0, row.untilNanos()) + 999) / 1000;
    Stored before = find(head.transaction, write.table(), row.id());
    Stored live = before != null && before.isLive(head.nowMicros) ? before : null;
    Row unchanged = write.unchanged();
    if (unchanged != null && !unchanged.isLike(live != null ? live.row : Row.NONE)) {
      return SharedTable.Put.CHANGED;
    }
    if (live != null) {
      if (write.onlyIfLonger() && live.endsMicros >= endsMicros) {
        return SharedTable.Put.OUTLASTED;
      }
    } else if (head.version >= write.maxRows() && isFull(head, write)) {
      List<Stored> soonest =
          select(
              head.transaction,
              "tab = ? AND ends > ? AND kind = " + REPLACEABLE + " ORDER BY ends LIMIT 1",
              JdbcBackend.hash(write.table()),
              head.nowMicros);
      if (soonest.isEmpty()) {
        return SharedTable.Put.FULL;
      }
      head.write(write.table(), soonest.get(0).row, head.nowMicros, REMOVED);
    }
    head.write(write.table(), row, endsMicros, row.replaceable() ? REPLACEABLE : FIRM);
    return SharedTable.Put.WRITTEN;
  }

  private boolean isFull(Head head, Write write) throws SQLException {
    return head.transaction
            .query(
                Sql.of(
                    "SELECT COUNT(*) FROM slidegate_rows WHERE app = ? AND tab = ? AND ends > ? AND kind <> "
                        + REMOVED,
                    app,
                    JdbcBackend.hash(write.table()),
                    head.nowMicros),
                row -> row.getLong(1))
            .get(0)
        >= write.maxRows();
  }

  @Override
  public CompletableFuture<Boolean> remove(
      String table, String id, @Nullable Row unchanged, long clockMicros) {
    return runner.run(
        transaction -> {
          Head head = new Head(transaction, clockMicros);
          Stored before = find(transaction, table, id);
          if (before == null
              || before.kind == REMOVED
              || (unchanged != null && !unchanged.isLike(before.row))) {
            return false;
          }
          head.write(table, before.row, head.nowMicros, REMOVED);
          return head.saved(before.isLive(head.nowMicros));
        });
  }

  @Override
  public CompletableFuture<?> clear(String table, long clockMicros) {
    return runner.run(
        transaction -> {
          Head head = new Head(transaction, clockMicros);
          if (select(
                  transaction,
                  "tab = ? AND kind <> " + REMOVED + " LIMIT 1",
                  JdbcBackend.hash(table))
              .isEmpty()) {
            return false;
          }
          transaction.write(
              Sql.of(
                  "DELETE FROM slidegate_rows WHERE app = ? AND tab = ?",
                  app,
                  JdbcBackend.hash(table)));
          head.floor = ++head.version;
          return head.saved(true);
        });
  }

  @Override
  public CompletableFuture<Log> changesAfter(
      Position position, List<Write> first, long clockMicros) {
    CompletableFuture<?> written =
        first.isEmpty()
            ? CompletableFuture.completedFuture(true)
            : runner
                .run(
                    transaction -> {
                      Head head = new Head(transaction, clockMicros);
                      for (Write write : first) {
                        put(head, write);
                      }
                      return head.saved(true);
                    })
                .handle((put, failure) -> true);
    return written.thenCompose(
        unused -> runner.run(transaction -> changesAfter(transaction, position, clockMicros)));
  }

  /** It locks nothing, and reads no further than the head that it saw. */
  private Log changesAfter(Transaction transaction, Position position, long clockMicros)
      throws SQLException {
    List<ByteBuffer> heads =
        transaction.query(
            Sql.of("SELECT state FROM slidegate_keys WHERE id = ?", (Object) headId.bytes()),
            row -> ByteBuffer.wrap(row.getBytes(1)));
    ByteBuffer head = heads.isEmpty() ? ByteBuffer.allocate(3 * Long.BYTES) : heads.get(0);
    long stamp = head.getLong();
    Position end = new Position(head.getLong(), stamp);
    if (stamp != position.stamp()
        || position.number() < head.getLong()
        || position.number() > end.number()) {
      return new Log(null, end);
    }
    List<Stored> page =
        position.equals(end)
            ? List.of()
            : select(
                transaction,
                "version > ? AND version <= ? ORDER BY version LIMIT " + PAGE,
                position.number(),
                end.number());
    return new Log(
        changes(transaction, page, clockMicros),
        page.size() == PAGE ? new Position(page.get(PAGE - 1).version, stamp) : end);
  }

  @Override
  public CompletableFuture<List<Change>> rowsAfter(@Nullable Change last, long clockMicros) {
    long table = last == null ? Long.MIN_VALUE : JdbcBackend.hash(last.table());
    byte[] id = last == null ? new byte[0] : id(Objects.requireNonNull(last.id()));
    return runner.run(
        transaction ->
            changes(
                transaction,
                select(
                    transaction,
                    "tab >= ? AND (tab > ? OR id > ?) AND kind <> "
                        + REMOVED
                        + " ORDER BY app, tab, id LIMIT "
                        + PAGE,
                    table,
                    table,
                    id),
                clockMicros));
  }

  /** Deletes rows that ended or were removed a while ago, and says how many. */
  int tidy(Transaction transaction, long nowMicros) throws SQLException {
    String old = "ends < " + (nowMicros - REMOVED_MICROS);
    if (select(transaction, old + " LIMIT 1").isEmpty()) {
      return 0;
    }
    Head head = new Head(transaction, nowMicros);
    List<Stored> page = select(transaction, old + " ORDER BY version LIMIT " + 50 * PAGE);
    for (Stored each : page) {
      head.floor = Math.max(head.floor, each.version);
    }
    transaction.write(
        Sql.of(
            "DELETE FROM slidegate_rows WHERE app = ? AND version <= ? AND " + old,
            app,
            head.floor));
    return head.saved(page.size());
  }

  private static List<Change> changes(Transaction transaction, List<Stored> page, long clockMicros)
      throws SQLException {
    long nowMicros =
        clockMicros != StoreClock.OWN_MICROS || page.isEmpty() ? clockMicros : transaction.micros();
    return page.stream().map(stored -> stored.change(nowMicros)).toList();
  }

  private @Nullable Stored find(Transaction transaction, String table, String id)
      throws SQLException {
    return select(transaction, "tab = ? AND id = ?", JdbcBackend.hash(table), id(id)).stream()
        .findFirst()
        .orElse(null);
  }

  private List<Stored> select(Transaction transaction, String rest, Object... parameters)
      throws SQLException {
    return transaction.query(
        new Sql(SELECT + rest, Stream.concat(Stream.of(app), Stream.of(parameters)).toList()),
        row -> {
          try (DataInputStream in =
              new DataInputStream(new ByteArrayInputStream(row.getBytes(4)))) {
            return new Stored(
                row.getLong(1),
                row.getLong(2),
                row.getLong(3),
                in.readUTF(),
                new Row(
                    in.readUTF(),
                    in.readUTF(),
                    0,
                    row.getLong(3) == REPLACEABLE,
                    in.readUTF(),
                    in.readBoolean() ? in.readUTF() : null,
                    in.readBoolean() ? in.readUTF() : null));
          } catch (IOException e) {
            throw new SQLException("A row of the shared tables cannot be read", "22000", e);
          }
        });
  }

  private static byte[] content(String table, Row row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      for (String text : List.of(table, row.id(), row.value(), row.label())) {
        out.writeUTF(text);
      }
      for (String text : Arrays.asList(row.note(), row.by())) {
        out.writeBoolean(text != null);
        if (text != null) {
          out.writeUTF(text);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static byte[] id(String text) {
    return HexFormat.of().parseHex(KeyDigests.of(text));
  }
}
