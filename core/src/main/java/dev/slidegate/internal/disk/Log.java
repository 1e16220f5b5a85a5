package dev.slidegate.internal.disk;

import dev.slidegate.TimeSource;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/*
 * Records in a row of mapped files. What is stored in a mapped page is the operating system's at
 * once, so a killed process loses nothing, and a record costs no system call.
 *
 * A start never appends to a file that it found. Each file is made a little ahead of need, so that
 * callers seldom wait for one. Locks are taken in the order forcing, this, making.
 */
final class Log {
  /** The kind of a record that holds nothing but its time. */
  static final char TIME = 'T';

  private static final int MIN_FILE_BYTES = 32 << 10;
  private static final int MAX_FILE_BYTES = 16 << 20;

  private final Folder folder;
  private final TimeSource time;
  private final Runnable onHalfFull;
  private final Object forcing = new Object();
  private final Object making = new Object();

  /** Oldest first, with numbers that follow each other. */
  private volatile LogFile[] files;

  private volatile long usedBytes;

  // Guarded by this.
  private int end;
  private int room;
  private boolean closed;

  // Guarded by making.
  private int nextNumber;
  private @Nullable LogFile spare;

  // Guarded by forcing.
  private Header header;
  private long forcedEnd;

  /** Goes on from what was found. {@code onHalfFull} should have {@link #prepare} run soon. */
  Log(Folder folder, StoredLog found, TimeSource time, Runnable onHalfFull) throws IOException {
    this.folder = folder;
    this.time = time;
    this.onHalfFull = onHalfFull;
    this.header = found.header();
    this.files = found.files().toArray(LogFile[]::new);
    this.end = files.length == 0 ? 0 : found.ends().get(files.length - 1);
    this.usedBytes = found.ends().stream().mapToLong(Integer::longValue).sum();
    this.nextNumber = header.firstFile() + files.length;
    this.forcedEnd = endAddress();
    folder.keepOnly(header.firstFile(), nextNumber - 1);
  }

  /** As {@link Sink#write}. */
  synchronized long append(Draft record) throws IOException {
    while (record.size() > room) {
      beginFile(record.size());
    }
    LogFile file = files[files.length - 1];
    file.write(record, end);
    long address = file.address(end + record.talliesOffset());
    if (room >= file.size() / 2 && room - record.size() < file.size() / 2) {
      onHalfFull.run();
    }
    end += record.size();
    room -= record.size();
    usedBytes += record.size();
    return address;
  }

  /** The tally must be in a record that is still needed. */
  void setTally(long address, long value) {
    LogFile[] all = files;
    all[LogFile.numberOf(address) - all[0].number()].setTally((int) address, value);
  }

  /** Has all later records go into new files, and gives the number of the first. */
  synchronized int beginFile(int recordBytes) throws IOException {
    if (closed) {
      throw new IOException("it is closed");
    }
    LogFile next;
    synchronized (making) {
      next =
          spare != null
              ? spare
              : make(Math.max(MIN_FILE_BYTES, LogFile.FIRST_RECORD + recordBytes));
      spare = null;
    }
    next.follow(end);
    LogFile[] more = Arrays.copyOf(files, files.length + 1);
    more[more.length - 1] = next;
    files = more;
    end = LogFile.FIRST_RECORD;
    room = next.size() - end;
    return next.number();
  }

  /** Makes the next file. */
  void prepare() throws IOException {
    synchronized (making) {
      if (spare == null) {
        spare =
            make(
                (int)
                    Math.max(
                        MIN_FILE_BYTES,
                        Math.min(MAX_FILE_BYTES, Math.min(usedBytes, folder.freeBytes()) / 4)));
      }
    }
  }

  private LogFile make(int size) throws IOException {
    LogFile file = LogFile.create(folder, nextNumber, size);
    nextNumber++;
    return file;
  }

  /** The size of all records, needed or not. */
  long usedBytes() {
    return usedBytes;
  }

  int fileCount() {
    return files.length;
  }

  /** Puts all that is written on the disk. */
  void force() throws IOException {
    synchronized (forcing) {
      force(header.firstFile());
    }
  }

  /** Deletes the files before one, whose records have all been made needless. */
  void dropBefore(int firstFile) throws IOException {
    synchronized (forcing) {
      force(firstFile);
      List<LogFile> needless;
      synchronized (this) {
        int count = firstFile - files[0].number();
        needless = List.of(Arrays.copyOf(files, count));
        for (int index = 1; index <= count; index++) {
          usedBytes -= files[index].previousEnd() - LogFile.FIRST_RECORD;
        }
        files = Arrays.copyOfRange(files, count, files.length);
      }
      needless.forEach(file -> file.cutTo(0));
      folder.keepOnly(firstFile, Integer.MAX_VALUE);
    }
  }

  private void force(int firstFile) throws IOException {
    long address;
    boolean grown;
    synchronized (this) {
      address = endAddress();
      grown = address != forcedEnd;
      // So the last record, which may be dropped as torn, is none that matters.
      Draft last = new Draft(TIME, 0, time.nanos(), out -> {});
      if (grown && last.size() <= room) {
        append(last);
      }
      forcedEnd = endAddress();
    }
    for (LogFile file : files) {
      file.force();
    }
    if (grown || firstFile != header.firstFile()) {
      if (LogFile.numberOf(address) != LogFile.numberOf(header.forcedAddress())) {
        folder.force();
      }
      Header next = new Header(header.secret(), firstFile, address);
      next.write(folder.header());
      header = next;
    }
  }

  private long endAddress() {
    return files.length == 0 ? Sink.NOWHERE : files[files.length - 1].address(end);
  }

  /** Leaves the files no longer than their records. Nothing else may be making or dropping one. */
  void close() throws IOException {
    synchronized (forcing) {
      force();
      synchronized (this) {
        closed = true;
        if (room > 0) {
          room = 0;
          files[files.length - 1].cutTo(end);
        }
      }
      synchronized (making) {
        if (spare != null) {
          spare.cutTo(0);
          var unused = folder.logFile(spare.number()).toFile().delete();
        }
      }
    }
  }
}
