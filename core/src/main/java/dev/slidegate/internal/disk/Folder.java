package dev.slidegate.internal.disk;

import dev.slidegate.internal.text.SettingException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The directory's files, which only their owner may read and one application at a time may use. */
final class Folder implements Closeable {
  static final String HEADER = "slidegate.header";

  private static final Pattern LOG_FILE = Pattern.compile("slidegate\\.(\\d{6,9})\\.data");

  private final Path path;
  private final List<RandomAccessFile> locked = new ArrayList<>();

  Folder(Path path) {
    this.path = path;
  }

  /** Whether anything has been kept here. It changes nothing. */
  boolean isInUse() throws IOException {
    return Files.isDirectory(path)
        && (path.resolve(HEADER).toFile().length() > 0 || !logNumbers().isEmpty());
  }

  /** Makes the folder if need be, and takes it for this application. */
  void take() throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path, ownerOnly("rwx------"));
    }
    if (!Files.isWritable(path)) {
      throw new IOException("it is read-only");
    }
    try (Stream<Path> files = Files.list(path)) {
      if (files.findAny().isEmpty()) {
        Files.writeString(
            Files.createFile(path.resolve(".gitignore"), ownerOnly("rw-------")), "*\n");
      }
    }
    // Closing a file drops the whole process's lock on it. A second application in this JVM does
    // that to the first of these, and never gets as far as the second.
    lock("slidegate.lock");
    if (Files.notExists(path.resolve(HEADER)) && !logNumbers().isEmpty()) {
      throw damaged(HEADER + " is missing");
    }
    lock(HEADER);
  }

  private void lock(String name) throws IOException {
    RandomAccessFile file = open(path.resolve(name));
    locked.add(file);
    try {
      if (file.getChannel().tryLock() == null) {
        throw new IOException("another process holds it");
      }
    } catch (OverlappingFileLockException e) {
      throw new IOException("another application in this process holds it", e);
    }
  }

  /** Only once the folder is taken. */
  RandomAccessFile header() {
    return locked.get(1);
  }

  void checkStillThere() throws IOException {
    if (Files.notExists(path.resolve(HEADER))) {
      throw new IOException("it has been deleted, and is made anew only by a restart");
    }
  }

  RandomAccessFile open(Path file) throws IOException {
    if (Files.notExists(file)) {
      Files.createFile(file, ownerOnly("rw-------"));
    }
    return new RandomAccessFile(file.toFile(), "rw");
  }

  Path logFile(int number) {
    return path.resolve(String.format(Locale.ROOT, "slidegate.%06d.data", number));
  }

  /** Deletes the log's files outside a range of numbers. */
  void keepOnly(int first, int last) throws IOException {
    for (int number : logNumbers()) {
      if (number > last) {
        Files.delete(logFile(number));
      } else if (number < first) {
        // Windows deletes no file while it is mapped. It is never read again, and goes next time.
        var unused = logFile(number).toFile().delete();
      }
    }
  }

  private List<Integer> logNumbers() throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files
          .map(file -> LOG_FILE.matcher(file.getFileName().toString()))
          .filter(Matcher::matches)
          .map(name -> Integer.valueOf(name.group(1)))
          .toList();
    }
  }

  /** Makes the names of new files outlast a power cut. */
  void force() throws IOException {
    if (isPosix()) {
      try (FileChannel names = FileChannel.open(path)) {
        names.force(true);
      }
    }
  }

  long freeBytes() {
    return path.toFile().getUsableSpace();
  }

  SettingException damaged(String what) {
    return new SettingException(
        "The data directory " + path + " is damaged: " + what,
        "Restore it from a backup, or move it away to start with nothing counted. Its files are unchanged.");
  }

  private FileAttribute<?>[] ownerOnly(String permissions) {
    return isPosix()
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  private boolean isPosix() {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  /** It may be taken again afterwards. */
  @Override
  public void close() throws IOException {
    while (!locked.isEmpty()) {
      locked.remove(locked.size() - 1).close();
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
