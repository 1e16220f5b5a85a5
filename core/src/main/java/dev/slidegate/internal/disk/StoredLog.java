package dev.slidegate.internal.disk;

import dev.slidegate.internal.text.SettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The log as a start finds it, checked and unchanged. It ends at the first record that is not
 * whole. That is a torn write if it lies past all that was forced to the disk, and otherwise
 * damage.
 *
 * @param ends where the records of each file end
 * @param latestNanos the latest time that a record has
 */
record StoredLog(Header header, List<LogFile> files, List<Integer> ends, long latestNanos) {
  private static final System.Logger LOG = System.getLogger(DataDirectory.class.getName());

  /** Takes one record. */
  interface Reader {
    void read(Cursor record) throws IOException;
  }

  static StoredLog empty(byte[] secret) {
    return new StoredLog(new Header(secret, 1, Sink.NOWHERE), List.of(), List.of(), Long.MIN_VALUE);
  }

  static StoredLog check(Folder folder) throws IOException {
    Header header = Header.read(folder.header(), folder);
    List<LogFile> files = new ArrayList<>();
    List<Integer> ends = new ArrayList<>();
    long latestNanos = Long.MIN_VALUE;
    long address = LogFile.address(header.firstFile(), 0);
    LogFile file = begun(folder, header.firstFile());
    while (file != null) {
      LogFile next = begun(folder, file.number() + 1);
      int limit = next == null ? file.size() : next.previousEnd();
      Cursor cursor = new Cursor(file);
      while (cursor.next(limit)) {
        latestNanos = Math.max(latestNanos, cursor.nanos());
      }
      files.add(file);
      ends.add(cursor.end());
      address = file.address(cursor.end());
      if (cursor.end() != limit && cursor.isAtBrokenRecord()) {
        if (address < header.forcedAddress() || cursor.isAtDamage()) {
          throw damagedAt(folder, address);
        }
        LOG.log(
            System.Logger.Level.WARNING,
            "The data directory " + folder + " ends in a torn record, which is dropped.");
      } else if (next == null && file.number() < LogFile.numberOf(header.forcedAddress())) {
        address = LogFile.address(file.number() + 1, 0);
      }
      file = cursor.end() == limit ? next : null;
    }
    if (address < header.forcedAddress()) {
      throw damagedAt(folder, address);
    }
    return new StoredLog(header, files, ends, latestNanos);
  }

  private static @Nullable LogFile begun(Folder folder, int number) throws IOException {
    LogFile file = LogFile.open(folder, number);
    return file == null || file.previousEnd() < 0 ? null : file;
  }

  private static SettingException damagedAt(Folder folder, long address) {
    Path file = folder.logFile(LogFile.numberOf(address));
    return folder.damaged(
        file.getFileName()
            + (Files.exists(file) ? " cannot be read from byte " + (int) address : " is missing"));
  }

  void replay(Folder folder, Reader reader) {
    for (int index = 0; index < files.size(); index++) {
      Cursor cursor = new Cursor(files.get(index));
      while (cursor.next(ends.get(index))) {
        try {
          reader.read(cursor);
        } catch (IOException | DateTimeException e) {
          throw folder.damaged(
              "a record in "
                  + folder.logFile(files.get(index).number()).getFileName()
                  + " makes no sense ("
                  + e
                  + ")");
        }
      }
    }
  }
}
