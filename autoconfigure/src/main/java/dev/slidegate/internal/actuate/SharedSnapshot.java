package dev.slidegate.internal.actuate;

import dev.slidegate.internal.store.KeyStatistics;
import io.micrometer.core.instrument.Clock;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One count of a policy's keys for all the gauges of a scrape. A registry does not say when a
 * scrape begins, so a new one is taken to begin when a gauge asks again, or after a pause.
 */
final class SharedSnapshot {
  private static final long MAX_AGE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Supplier<KeyStatistics> source;
  private final Clock clock;
  private final Set<Object> served = new HashSet<>();
  private @Nullable KeyStatistics latest;
  private long takenNanos;

  SharedSnapshot(Supplier<KeyStatistics> source, Clock clock) {
    this.source = source;
    this.clock = clock;
  }

  synchronized KeyStatistics readBy(Object gauge) {
    if (latest == null
        || served.contains(gauge)
        || clock.monotonicTime() - takenNanos > MAX_AGE_NANOS) {
      latest = source.get();
      takenNanos = clock.monotonicTime();
      served.clear();
    }
    served.add(gauge);
    return latest;
  }
}
