package dev.slidegate.internal.disk;

import dev.slidegate.TimeSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the log's size near that of the live data: once half of it is needless, all parts write
 * themselves anew at its end, and the files before that go. A crash meanwhile leaves both.
 */
final class Compactor {
  private static final long SLACK_BYTES = 128 << 10;

  /** Each start adds a file. */
  private static final int SLACK_FILES = 64;

  /** Keys expire without a record, so a log that does not grow is also measured now and then. */
  private static final long MEASURE_EVERY_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final Folder folder;
  private final Collection<? extends Part> parts;
  private final TimeSource time;
  private long liveBytes;
  private long measuredNanos;
  private long usedWhenMeasured;
  private int filesAfterRewrite;
  private volatile boolean stopped;

  Compactor(Folder folder, Collection<? extends Part> parts, TimeSource time, long usedBytes) {
    this.folder = folder;
    this.parts = parts;
    this.time = time;
    this.measuredNanos = time.nanos();
    this.usedWhenMeasured = usedBytes;
  }

  /** Whether a rewrite is worth its cost. */
  boolean isDue(Log log) {
    if (log.fileCount() > 2 * filesAfterRewrite + SLACK_FILES) {
      return true;
    }
    if (log.usedBytes() < usedWhenMeasured * 3 / 2 + SLACK_BYTES
        && time.nanos() - measuredNanos < MEASURE_EVERY_NANOS) {
      return false;
    }
    measure(log);
    return log.usedBytes() > 2 * liveBytes + SLACK_BYTES / 2;
  }

  /** Whether a rewrite would fit. One that does not would only fill the disk. */
  boolean fits(Log log) {
    if (folder.freeBytes() > 2 * log.usedBytes() + SLACK_BYTES) {
      return true;
    }
    if (folder.freeBytes() > liveBytes + SLACK_BYTES) {
      measure(log);
    }
    return folder.freeBytes() > liveBytes + SLACK_BYTES;
  }

  private void measure(Log log) {
    measuredNanos = time.nanos();
    usedWhenMeasured = log.usedBytes();
    liveBytes = 0;
    writeAll(
        record -> {
          liveBytes += record.size();
          return Sink.NOWHERE;
        });
  }

  /** Rewrites all, once the log has begun the file with this number. */
  void rewrite(Log log, int firstFile) throws IOException {
    writeAll(
        record -> {
          try {
            return log.append(record);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    log.dropBefore(firstFile);
    usedWhenMeasured = log.usedBytes();
    filesAfterRewrite = log.fileCount();
  }

  private void writeAll(Sink sink) {
    for (Part part : parts) {
      part.writeAll(
          record -> {
            if (stopped) {
              throw new CancellationException();
            }
            return sink.write(record);
          });
    }
  }

  /** Makes what is under way end with a {@link CancellationException}. */
  void stop() {
    stopped = true;
  }
}
