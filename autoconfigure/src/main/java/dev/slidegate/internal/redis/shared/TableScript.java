package dev.slidegate.internal.redis.shared;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.link.Script;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Calls {@code tables.lua}, which describes the format, and reads its replies. */
final class TableScript {
  /** A place in the log is a number and a stamp. Before the first change, it is all zeros. */
  static final int PLACE_BYTES = 2 * Double.BYTES;

  /** A reply with fewer changes or rows than this has the last of them. */
  static final int PAGE = 500;

  private static final Script SCRIPT = Script.named("tables");
  private static final double FOREVER_MICROS = 0x1p53;
  private static final byte PUT = 0;
  private static final byte REMOVE = 1;

  private final Connection redis;
  private final List<String> keys;
  private final TimeSource time;
  private final boolean serverClock;

  /** A row that was written, one that was removed, or with no id a table that was cleared. */
  record Change(String table, @Nullable String id, @Nullable Row row) {}

  /**
   * Some of the log.
   *
   * @param changes null if the log no longer has the place that was asked for
   * @param place the place after these changes, or else the log's end
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Log(@Nullable List<Change> changes, byte[] place) {}

  TableScript(Connection redis, String key, TimeSource time, boolean serverClock) {
    this.redis = redis;
    this.keys = List.of(key);
    this.time = time;
    this.serverClock = serverClock;
  }

  CompletableFuture<SharedTable.Put> put(String table, Row row, boolean onlyIfLonger) {
    long nowNanos = time.nanos();
    byte[] options =
        ByteBuffer.allocate(2 * Double.BYTES + 2)
            .putDouble(
                row.untilNanos() == Row.FOREVER
                    ? FOREVER_MICROS
                    : Math.ceil(Math.max(0, row.untilNanos() - nowNanos) / 1e3))
            .put((byte) (row.replaceable() ? 1 : 0))
            .put((byte) (onlyIfLonger ? 1 : 0))
            .putDouble(SharedTable.MAX_ROWS)
            .array();

    return write("put", nowNanos, texts(table), texts(row.id()), options, content(row))
        .thenApply(SharedTable.Put::valueOf);
  }

  CompletableFuture<Boolean> remove(String table, String id) {
    return write("remove", time.nanos(), texts(table), texts(id)).thenApply("REMOVED"::equals);
  }

  CompletableFuture<String> removeIfUnchanged(String table, Row row) {
    return write("remove", time.nanos(), texts(table), texts(row.id()), content(row));
  }

  private static byte[] content(Row row) {
    return texts(row.value(), row.label(), row.note(), row.by());
  }

  CompletableFuture<String> clear(String table) {
    return write("clear", time.nanos(), texts(table));
  }

  CompletableFuture<Log> changesAfter(byte[] place) {
    return run("changes", time.nanos(), List.of(place))
        .thenApply(reply -> readLog(ByteBuffer.wrap(reply), place));
  }

  /** The next rows of all tables, after one that an earlier call gave. */
  CompletableFuture<List<Change>> rowsAfter(@Nullable Change last) {
    byte[] after = last == null ? new byte[0] : texts(last.table, last.id);
    return run("rows", time.nanos(), List.of(after))
        .thenApply(reply -> readRows(ByteBuffer.wrap(reply)));
  }

  private CompletableFuture<String> write(String action, long nowNanos, byte[]... fields) {
    List<byte[]> arguments = new ArrayList<>(List.of(fields));
    arguments.add(
        0, ByteBuffer.allocate(Long.BYTES).putLong(ThreadLocalRandom.current().nextLong()).array());
    return run(action, nowNanos, arguments)
        .thenApply(reply -> new String(reply, StandardCharsets.US_ASCII));
  }

  private CompletableFuture<byte[]> run(String action, long nowNanos, List<byte[]> fields) {
    List<byte[]> arguments = new ArrayList<>();
    arguments.add(action.getBytes(StandardCharsets.US_ASCII));
    arguments.add(
        ByteBuffer.allocate(Double.BYTES)
            .putDouble(serverClock ? -1 : Math.floor(nowNanos / 1e3))
            .array());
    arguments.addAll(fields);
    return redis.run(SCRIPT, keys, arguments);
  }

  private Log readLog(ByteBuffer reply, byte[] asked) {
    long offsetNanos = offsetNanos(reply);
    byte[] place = asked.clone();
    if (reply.get() == 0) {
      reply.get(place);
      return new Log(null, place);
    }
    List<Change> changes = new ArrayList<>();
    while (reply.hasRemaining()) {
      reply.get();
      reply.get(place);
      byte kind = reply.get();
      changes.add(
          kind == PUT
              ? readRow(reply, offsetNanos)
              : new Change(required(reply), kind == REMOVE ? text(reply) : null, null));
    }
    return new Log(changes, place);
  }

  private List<Change> readRows(ByteBuffer reply) {
    long offsetNanos = offsetNanos(reply);
    List<Change> rows = new ArrayList<>();
    while (reply.hasRemaining()) {
      reply.get();
      rows.add(readRow(reply, offsetNanos));
    }
    return rows;
  }

  /** How far this instance's clock is ahead of the one that the script went by. */
  private long offsetNanos(ByteBuffer reply) {
    long scriptNanos = 1000 * (long) reply.getDouble();
    return serverClock ? time.nanos() - scriptNanos : 0;
  }

  private static Change readRow(ByteBuffer reply, long offsetNanos) {
    String table = required(reply);
    String id = required(reply);
    double endMicros = reply.getDouble();
    long untilNanos =
        endMicros >= FOREVER_MICROS ? Row.FOREVER : 1000 * (long) endMicros + offsetNanos;
    boolean replaceable = reply.get() == 1;
    String value = required(reply);
    return new Change(
        table,
        id,
        new Row(id, value, untilNanos, replaceable, required(reply), text(reply), text(reply)));
  }

  /** Each as its length in UTF-8, or -1 for null, and its bytes. */
  private static byte[] texts(@Nullable String... texts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (String text : texts) {
      byte[] bytes = text == null ? new byte[0] : text.getBytes(StandardCharsets.UTF_8);
      out.writeBytes(
          ByteBuffer.allocate(Integer.BYTES).putInt(text == null ? -1 : bytes.length).array());
      out.writeBytes(bytes);
    }
    return out.toByteArray();
  }

  private static @Nullable String text(ByteBuffer reply) {
    int length = reply.getInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    reply.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  private static String required(ByteBuffer reply) {
    return Objects.requireNonNull(text(reply));
  }
}
