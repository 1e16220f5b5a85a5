package dev.slidegate.internal.redis;

import dev.slidegate.internal.fleet.Rows;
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
import org.apache.commons.logging.Log;
import org.jspecify.annotations.Nullable;

/** Calls {@code tables.lua}, which describes the format, and reads its replies. */
final class RedisRows implements Rows {
  private static final Script SCRIPT = Script.named("tables");
  private static final double FOREVER_MICROS = 0x1p53;
  private static final byte PUT = 0;
  private static final byte REMOVE = 1;

  private final Client client;
  private final List<String> keys;

  RedisRows(Client client, String key) {
    this.client = client;
    this.keys = List.of(key);
  }

  @Override
  public CompletableFuture<SharedTable.Put> put(Write write, long clockMicros) {
    List<byte[]> fields = new ArrayList<>(fields(write));
    Row unchanged = write.unchanged();
    if (unchanged != null) {
      fields.add(unchanged.equals(Row.NONE) ? new byte[0] : content(unchanged));
    }
    return write("put", clockMicros, fields).thenApply(SharedTable.Put::valueOf);
  }

  @Override
  public CompletableFuture<Boolean> remove(
      String table, String id, @Nullable Row unchanged, long clockMicros) {
    return write(
            "remove",
            clockMicros,
            unchanged == null
                ? List.of(texts(table), texts(id))
                : List.of(texts(table), texts(id), content(unchanged)))
        .thenApply("REMOVED"::equals);
  }

  @Override
  public CompletableFuture<?> clear(String table, long clockMicros) {
    return write("clear", clockMicros, List.of(texts(table)));
  }

  @Override
  public CompletableFuture<Log> changesAfter(
      Position position, List<Write> first, long clockMicros) {
    List<byte[]> fields = new ArrayList<>();
    fields.add(
        ByteBuffer.allocate(2 * Long.BYTES)
            .putDouble((double) position.number())
            .putLong(position.stamp())
            .array());
    first.forEach(write -> fields.addAll(fields(write)));
    return run("changes", clockMicros, fields)
        .thenApply(reply -> readLog(ByteBuffer.wrap(reply), position));
  }

  @Override
  public CompletableFuture<List<Change>> rowsAfter(@Nullable Change last, long clockMicros) {
    return run(
            "rows",
            clockMicros,
            List.of(last == null ? new byte[0] : texts(last.table(), last.id())))
        .thenApply(reply -> readRows(ByteBuffer.wrap(reply)));
  }

  private static List<byte[]> fields(Write write) {
    Row row = write.row();
    byte[] options =
        ByteBuffer.allocate(2 * Double.BYTES + 2)
            .putDouble(
                row.untilNanos() == Row.FOREVER
                    ? FOREVER_MICROS
                    : Math.ceil(Math.max(0, row.untilNanos()) / 1e3))
            .put((byte) (row.replaceable() ? 1 : 0))
            .put((byte) (write.onlyIfLonger() ? 1 : 0))
            .putDouble(write.maxRows())
            .array();
    return List.of(texts(write.table()), texts(row.id()), options, content(row));
  }

  private static byte[] content(Row row) {
    return texts(row.value(), row.label(), row.note(), row.by());
  }

  private CompletableFuture<String> write(String action, long clockMicros, List<byte[]> fields) {
    return run(action, clockMicros, fields)
        .thenApply(reply -> new String(reply, StandardCharsets.US_ASCII));
  }

  private CompletableFuture<byte[]> run(String action, long clockMicros, List<byte[]> fields) {
    List<byte[]> arguments = new ArrayList<>();
    arguments.add(Client.bytes(action));
    arguments.add(ByteBuffer.allocate(Double.BYTES).putDouble((double) clockMicros).array());
    arguments.add(
        ByteBuffer.allocate(Long.BYTES).putLong(ThreadLocalRandom.current().nextLong()).array());
    arguments.addAll(fields);
    return client.run(SCRIPT, keys, arguments);
  }

  private static Log readLog(ByteBuffer reply, Position asked) {
    long nowMicros = (long) reply.getDouble();
    if (reply.get() == 0) {
      return new Log(null, position(reply));
    }
    Position position = asked;
    List<Change> changes = new ArrayList<>();
    while (reply.hasRemaining()) {
      reply.get();
      position = position(reply);
      byte kind = reply.get();
      changes.add(
          kind == PUT
              ? readRow(reply, nowMicros)
              : new Change(required(reply), kind == REMOVE ? text(reply) : null, null));
    }
    return new Log(changes, position);
  }

  private static Position position(ByteBuffer reply) {
    return new Position((long) reply.getDouble(), reply.getLong());
  }

  private static List<Change> readRows(ByteBuffer reply) {
    long nowMicros = (long) reply.getDouble();
    List<Change> rows = new ArrayList<>();
    while (reply.hasRemaining()) {
      reply.get();
      rows.add(readRow(reply, nowMicros));
    }
    return rows;
  }

  private static Change readRow(ByteBuffer reply, long nowMicros) {
    String table = required(reply);
    String id = required(reply);
    double endMicros = reply.getDouble();
    long leftNanos =
        endMicros >= FOREVER_MICROS ? Row.FOREVER : 1000 * ((long) endMicros - nowMicros);
    boolean replaceable = reply.get() == 1;
    String value = required(reply);
    return new Change(
        table,
        id,
        new Row(id, value, leftNanos, replaceable, required(reply), text(reply), text(reply)));
  }

  /** Each as its length in UTF-8, or -1 for null, and its bytes. */
  private static byte[] texts(@Nullable String... texts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (String text : texts) {
      byte[] bytes = text == null ? new byte[0] : Client.bytes(text);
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
