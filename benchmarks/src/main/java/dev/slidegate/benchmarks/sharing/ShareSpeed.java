package dev.slidegate.benchmarks.sharing;

import dev.slidegate.RateLimiter;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.harness.Worker;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A decision in memory for one of 100 tenants: as a share of one key, and as a key of its own with
 * no shares.
 */
public final class ShareSpeed {
  private ShareSpeed() {}

  /** Takes whether there are shares, and whether it is to admit. */
  public static void main(String[] arguments) throws Exception {
    boolean admit = Boolean.parseBoolean(arguments[1]);
    RateLimiter limiter =
        new Slidegate(null, admit ? "limit=1000000000/1s" : "limit=100/1h").limiter;
    Keys tenants = new Keys(100);
    Predicate<String> call =
        Boolean.parseBoolean(arguments[0])
            ? tenant -> limiter.share(tenant).tryAcquire(Instances.KEY).allowed()
            : tenant -> limiter.tryAcquire(tenant).allowed();
    IntStream.range(0, 100).forEach(unused -> tenants.touch(call));
    Worker.serve(() -> Outcome.expect(admit, call.test(tenants.random())));
  }

  public static void report() throws IOException {
    Table.header("Million decisions a second", "With shares", "Without", "Ratio");
    for (boolean admit : List.of(true, false)) {
      try (Worker with = new Worker(ShareSpeed.class, true, admit);
          Worker without = new Worker(ShareSpeed.class, false, admit)) {
        List<Rounds> both =
            Rounds.inTurns(
                12, 16, List.of(() -> with.millionsASecond(1), () -> without.millionsASecond(1)));
        Table.row(
            admit ? "admit" : "refuse",
            both.get(0).median(),
            both.get(1).median(),
            both.get(0).against(both.get(1)).asRatio());
      }
    }
  }
}
