package dev.slidegate.internal.disk;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Goes through the records of one file, and shows one at a time. {@link Draft} has the layout. */
public final class Cursor {
  private static final int SECTOR_BYTES = 512;

  private final LogFile file;
  private final ByteBuffer all;
  private final ByteBuffer unread;
  private final DataInput content = new DataInputStream(new Unread());
  private final CRC32C checksum = new CRC32C();
  private int body;
  private int tallies;
  private int end = LogFile.FIRST_RECORD;

  Cursor(LogFile file) {
    this.file = file;
    this.all = file.bytes();
    this.unread = all.duplicate();
  }

  /** Steps to the next record, if it is whole and starts before an offset. */
  boolean next(int limit) {
    int after = end < limit ? claimedEnd(end) : -1;
    if (after < 0 || !isWhole(end, after)) {
      return false;
    }
    body = end + Draft.HEAD_BYTES;
    tallies = body + all.getInt(end);
    end = after;
    unread.limit(tallies).position(body + Draft.CONTENT);
    return true;
  }

  /** Where the latest whole record ends. */
  int end() {
    return end;
  }

  /** Whether something stands where the whole records end. */
  boolean isAtBrokenRecord() {
    return end + Draft.HEAD_BYTES <= all.capacity() && all.getLong(end) != 0;
  }

  /**
   * Whether no crash explains the broken record here: a whole one follows it, and it has no sector
   * that a power cut could have left empty.
   */
  boolean isAtDamage() {
    int after = claimedEnd(end);
    for (int sector = (end | (SECTOR_BYTES - 1)) + 1; sector < after; sector += SECTOR_BYTES) {
      if (all.getLong(sector) == 0) {
        return false;
      }
    }
    return after > 0 && claimedEnd(after) > 0 && isWhole(after, claimedEnd(after));
  }

  /** The end of a record by its own word, or -1 if that cannot be. */
  private int claimedEnd(int start) {
    if (all.capacity() - start < Draft.HEAD_BYTES + Draft.CONTENT) {
      return -1;
    }
    int length = all.getInt(start);
    int count = all.getChar(start + Draft.HEAD_BYTES + Draft.TALLIES);
    long after = (long) start + Draft.HEAD_BYTES + length + (long) Long.BYTES * count;
    return length < Draft.CONTENT || length % Long.BYTES != 0 || after > all.capacity()
        ? -1
        : (int) after;
  }

  private boolean isWhole(int start, int after) {
    int bodyEnd = start + Draft.HEAD_BYTES + all.getInt(start);
    for (int tally = bodyEnd; tally < after; tally += Long.BYTES) {
      if (Tally.decode(all.getLong(tally)) == Tally.DAMAGED) {
        return false;
      }
    }
    checksum.reset();
    checksum.update(unread.limit(bodyEnd).position(start + Draft.HEAD_BYTES));
    return (int) checksum.getValue() == all.getInt(start + Integer.BYTES);
  }

  char kind() {
    return (char) all.get(body + Draft.KIND);
  }

  long owner() {
    return all.getLong(body + Draft.OWNER);
  }

  public long nanos() {
    return all.getLong(body + Draft.NANOS);
  }

  public DataInput content() {
    return content;
  }

  public long tally(int index) {
    return Tally.decode(all.getLong(tallies + Long.BYTES * index));
  }

  /** As {@link Sink#write} gave it. */
  public long address() {
    return file.address(tallies);
  }

  private final class Unread extends InputStream {
    @Override
    public int read() {
      return unread.hasRemaining() ? Byte.toUnsignedInt(unread.get()) : -1;
    }

    @Override
    public int read(byte[] bytes, int from, int most) {
      int length = Math.min(most, unread.remaining());
      unread.get(bytes, from, length);
      return length == 0 && most > 0 ? -1 : length;
    }
  }
}
