package dev.slidegate.internal.fleet;

import dev.slidegate.internal.table.Publisher;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Says what a poll carries of this instance's figures. It is for the thread that polls. */
final class Publishing {
  /** Shorter than the time until polling rests, so that the last calls before a rest get out. */
  private static final long EVERY_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** A little more than the time between two polls at rest. */
  private static final long CURRENT_NANOS = TimeUnit.SECONDS.toNanos(12);

  private final RecurringWarning failed = new RecurringWarning(Publishing.class, System::nanoTime);
  private volatile @Nullable Publisher publisher;
  private volatile boolean soon = true;
  private long askedNanos;
  private long caughtUpNanos = System.nanoTime() - CURRENT_NANOS;

  void start(Publisher source) {
    publisher = source;
  }

  void soon() {
    soon = true;
  }

  List<Rows.Write> due(boolean leaving) {
    Publisher source = publisher;
    long nowNanos = System.nanoTime();
    if (source == null || (!soon && nowNanos - askedNanos < EVERY_NANOS)) {
      return List.of();
    }
    soon = false;
    askedNanos = nowNanos;
    try {
      return source.due(nowNanos - caughtUpNanos < CURRENT_NANOS, leaving).stream()
          .map(row -> new Rows.Write(TableCopies.FIGURES, row, false, Integer.MAX_VALUE))
          .toList();
    } catch (RuntimeException e) {
      // Overrides and pauses come with the same poll, and matter more.
      failed.log("Could not publish this instance's figures.", e);
      return List.of();
    }
  }

  void caughtUp() {
    caughtUpNanos = System.nanoTime();
  }
}
