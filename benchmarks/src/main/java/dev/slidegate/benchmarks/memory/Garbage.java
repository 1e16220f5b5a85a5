package dev.slidegate.benchmarks.memory;

import com.sun.management.ThreadMXBean;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;

/** Bytes allocated for a decision, under buckets whose arithmetic needs 64 and 128 bits. */
public final class Garbage {
  private static final int CALLS = 1_000_000;

  private Garbage() {}

  public static void report() {
    Table.header("Token bucket", "Bytes allocated for an admission");
    Table.row("100,000,000/1s", perAdmission("100000000/1s", 1));
    Table.row("10^12/366d, half used", perAdmission("1000000000000/366d", 500_000_000_000L));
  }

  private static long perAdmission(String limit, long firstCost) {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    try (Slidegate gate = new Slidegate(null, "algorithm=token-bucket", "limit=" + limit)) {
      Outcome.expect(true, gate.limiter.tryAcquire("client", firstCost).allowed());
      Rounds rounds =
          new Rounds(
              IntStream.range(0, 9)
                  .mapToDouble(
                      round -> {
                        long before = threads.getCurrentThreadAllocatedBytes();
                        for (int call = 0; call < CALLS; call++) {
                          Outcome.expect(true, gate.limiter.tryAcquire("client").allowed());
                        }
                        return (double) (threads.getCurrentThreadAllocatedBytes() - before) / CALLS;
                      }));
      return Math.round(rounds.median());
    }
  }
}
