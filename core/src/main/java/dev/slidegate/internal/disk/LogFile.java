package dev.slidegate.internal.disk;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One file of the log, mapped into memory. Its first eight bytes say where the records of the file
 * before it end, and are empty until the log goes on here.
 */
final class LogFile {
  static final int FIRST_RECORD = Long.BYTES;

  private final int number;
  private final Path path;
  private final MappedByteBuffer bytes;
  private volatile boolean changed = true;

  private LogFile(int number, Path path, RandomAccessFile file) throws IOException {
    this.number = number;
    this.path = path;
    // A channel refuses a thread that has been interrupted, as a caller's may have been.
    boolean interrupted = Thread.interrupted();
    try {
      this.bytes =
          file.getChannel()
              .map(FileChannel.MapMode.READ_WRITE, 0, Math.min(file.length(), Integer.MAX_VALUE));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Null if there is no such file. */
  static @Nullable LogFile open(Folder folder, int number) throws IOException {
    Path path = folder.logFile(number);
    if (Files.notExists(path)) {
      return null;
    }
    try (RandomAccessFile file = folder.open(path)) {
      return new LogFile(number, path, file);
    }
  }

  /** Fills it by real writes, since a full disk could only answer a mapped one with a signal. */
  static LogFile create(Folder folder, int number, int size) throws IOException {
    Path path = folder.logFile(number);
    byte[] zeros = new byte[8192];
    try (RandomAccessFile file = folder.open(path)) {
      for (int written = 0; written < size; written += zeros.length) {
        file.write(zeros);
      }
      return new LogFile(number, path, file);
    } catch (IOException e) {
      Files.deleteIfExists(path);
      throw e;
    }
  }

  /** A place in the log. Later places have higher addresses. */
  static long address(int number, int offset) {
    return (long) number << Integer.SIZE | offset;
  }

  static int numberOf(long address) {
    return (int) (address >>> Integer.SIZE);
  }

  long address(int offset) {
    return address(number, offset);
  }

  int number() {
    return number;
  }

  ByteBuffer bytes() {
    return bytes;
  }

  int size() {
    return bytes.capacity();
  }

  /** Negative unless the log has gone on here. */
  int previousEnd() {
    return size() < FIRST_RECORD ? -1 : (int) Tally.decode(bytes.getLong(0));
  }

  void follow(int previousEnd) {
    setTally(0, previousEnd);
  }

  void write(Draft record, int offset) {
    record.copyTo(bytes, offset);
    noteChange();
  }

  void setTally(int offset, long value) {
    bytes.putLong(offset, Tally.encode(value));
    noteChange();
  }

  private void noteChange() {
    if (!changed) {
      changed = true;
    }
  }

  void force() {
    if (changed) {
      changed = false;
      bytes.force();
    }
  }

  /**
   * Frees the disk at once, though the mapping lasts until it is collected. Nothing may touch the
   * rest.
   */
  void cutTo(int size) {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.setLength(size);
    } catch (IOException e) {
      // Windows cuts no mapped file. The space is then freed when the file is deleted.
    }
  }
}
