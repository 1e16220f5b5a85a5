package dev.slidegate.benchmarks.memory;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.benchmarks.harness.Contender;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.springframework.util.StringUtils;

/** Heap bytes per key, the table and the key's text included. */
public final class Footprint {
  private static final int MILLION = 1_000_000;

  private Footprint() {}

  public static void report() {
    Table.header("A million keys, one request each", "Bytes a key", "Against Guava");
    long guava = afterOneRequest(Contender.GUAVA, MILLION);
    for (Contender contender :
        List.of(Contender.SLIDEGATE, Contender.GUAVA, Contender.BUCKET4J, Contender.RESILIENCE4J)) {
      long bytes = contender == Contender.GUAVA ? guava : afterOneRequest(contender, MILLION);
      Table.row(contender, bytes, Table.ratio((double) bytes / guava));
    }
    Table.header("Slidegate", "Bytes a key");
    Table.row("100,000 keys, one request each", afterOneRequest(Contender.SLIDEGATE, 100_000));
    Table.row(
        "10,000,000 keys, one request each", afterOneRequest(Contender.SLIDEGATE, 10 * MILLION));
    Table.row("a full window under 100/1m", ofFullWindows(100));
  }

  private static long afterOneRequest(Contender contender, int keys) {
    Predicate<String> limiter = contender.limiter(100, Duration.ofHours(1));
    long bytes =
        growth(
            () ->
                IntStream.range(0, keys)
                    .forEach(key -> Outcome.expect(true, limiter.test(Keys.address(key)))));
    var unused = limiter.test(Keys.address(0)); // Keeps it alive until it has been measured.
    return Math.round((double) bytes / keys);
  }

  /** The size of keys that have been calling at their limit, which is so many a minute. */
  public static long ofFullWindows(int limit, String... settings) {
    int keys = 2 * MILLION / limit;
    ManualTimeSource time = new ManualTimeSource();
    try (Slidegate gate =
        new Slidegate(time, StringUtils.addStringToArray(settings, "limit=" + limit + "/1m"))) {
      Keys all = new Keys(keys);
      long bytes =
          growth(
              () -> {
                for (int call = 0; call < 2 * limit; call++) {
                  time.advance(Duration.ofMinutes(1).dividedBy(limit));
                  all.touch(key -> gate.limiter.tryAcquire(key).allowed());
                }
              });
      return Math.round((double) bytes / keys);
    }
  }

  private static long growth(Runnable work) {
    long before = liveBytes();
    work.run();
    return liveBytes() - before;
  }

  private static long liveBytes() {
    System.gc();
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == java.lang.management.MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
