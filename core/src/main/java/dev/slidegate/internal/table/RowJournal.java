package dev.slidegate.internal.table;

import dev.slidegate.internal.disk.Cursor;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.disk.Draft;
import dev.slidegate.internal.disk.Part;
import dev.slidegate.internal.disk.Sink;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One table in the data directory. A record holds a row, or says that its id has none. */
public final class RowJournal implements Part {
  public static final char KIND = 'R';

  private final DataDirectory directory;
  private final long owner;
  private final TableCopy copy;

  public RowJournal(DataDirectory directory, long owner) {
    this.directory = directory;
    this.owner = owner;
    this.copy = new TableCopy(directory.time());
  }

  /** The restored rows. All changes to them are kept from now on. Call it once. */
  public TableCopy follow() {
    copy.listen(id -> directory.write(draft(id, copy.find(id))));
    return copy;
  }

  @Override
  public void writeAll(Sink sink) {
    synchronized (copy) {
      copy.rows().forEach(row -> sink.write(draft(row.id(), row)));
    }
  }

  private Draft draft(String id, @Nullable Row row) {
    return new Draft(
        KIND,
        owner,
        directory.time().nanos(),
        out -> {
          out.writeUTF(id);
          out.writeBoolean(row != null);
          if (row != null) {
            write(row.value(), out);
            out.writeLong(row.untilNanos());
            out.writeBoolean(row.replaceable());
            write(row.label(), out);
            write(row.note(), out);
            write(row.by(), out);
          }
        });
  }

  @Override
  public void restore(Cursor record) throws IOException {
    DataInput in = record.content();
    String id = in.readUTF();
    if (in.readBoolean()) {
      copy.put(
          new Row(
              id,
              Objects.requireNonNull(read(in)),
              in.readLong(),
              in.readBoolean(),
              Objects.requireNonNull(read(in)),
              read(in),
              read(in)));
    } else {
      copy.remove(id);
    }
  }

  private static void write(@Nullable String text, DataOutput out) throws IOException {
    byte[] bytes = text == null ? new byte[0] : text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(text == null ? -1 : bytes.length);
    out.write(bytes);
  }

  private static @Nullable String read(DataInput in) throws IOException {
    int length = in.readInt();
    byte[] bytes = new byte[Math.max(0, length)];
    in.readFully(bytes);
    return length < 0 ? null : new String(bytes, StandardCharsets.UTF_8);
  }
}
