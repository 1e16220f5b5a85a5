package dev.slidegate.internal.disk;

import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * A record that is to be written, in parts of eight bytes: a head with the body's length and
 * checksum, the body, and any {@link Tally tallies}. Only the tallies ever change afterwards.
 */
public final class Draft {
  static final int HEAD_BYTES = 8;

  // What every body starts with.
  static final int TALLIES = 0;
  static final int KIND = 2;
  static final int OWNER = 3;
  static final int NANOS = 11;
  static final int CONTENT = 19;

  private final Bytes out = new Bytes();
  private final int bodyBytes;

  /** What a record says. */
  public interface Content {
    void writeTo(DataOutput out) throws IOException;
  }

  /**
   * Makes a record.
   *
   * @param kind with the owner, it names the {@link Part} that reads the record
   * @param nanos no later than the present
   */
  public Draft(char kind, long owner, long nanos, Content content, long... tallies) {
    out.room(CONTENT)
        .putShort((short) tallies.length)
        .put((byte) kind)
        .putLong(owner)
        .putLong(nanos);
    try {
      content.writeTo(new DataOutputStream(out));
    } catch (IOException e) {
      throw new UncheckedIOException("Writing to the heap cannot fail", e);
    }
    bodyBytes = (out.buffer.position() + 7) & ~7;
    out.room(Long.BYTES * (tallies.length + 1)).position(bodyBytes);
    for (long tally : tallies) {
      out.buffer.putLong(Tally.encode(tally));
    }
  }

  int size() {
    return HEAD_BYTES + out.buffer.position();
  }

  int talliesOffset() {
    return HEAD_BYTES + bodyBytes;
  }

  /** The head goes last, so a record that has one is whole. */
  void copyTo(ByteBuffer file, int offset) {
    CRC32C checksum = new CRC32C();
    checksum.update(out.buffer.array(), 0, bodyBytes);
    file.put(offset + HEAD_BYTES, out.buffer.array(), 0, out.buffer.position());
    VarHandle.storeStoreFence();
    file.putLong(offset, (long) bodyBytes << Integer.SIZE | checksum.getValue());
  }

  private static final class Bytes extends OutputStream {
    private ByteBuffer buffer = ByteBuffer.allocate(128);

    ByteBuffer room(int bytes) {
      if (buffer.remaining() < bytes) {
        buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
      }
      return buffer;
    }

    @Override
    public void write(int value) {
      room(1).put((byte) value);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
      room(length).put(bytes, from, length);
    }
  }
}
