package dev.slidegate.benchmarks.memory;

import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What it costs that each of 100,000 keys has a limit of its own, and a tenth an override too. */
public final class OwnLimits {
  private static final int KEYS = 100_000;
  private static final int ROUNDS = 15;
  private static final int CALLS = 300_000;

  private OwnLimits() {}

  /** The application's bean. */
  public static final class Plans {
    private final Map<String, String> limits = new HashMap<>();
    private final boolean hasOpinion;

    Plans(boolean hasOpinion) {
      this.hasOpinion = hasOpinion;
      IntStream.range(0, KEYS)
          .forEach(key -> limits.put(Keys.address(key), (1_000_000_000 + key) + "/1h"));
    }

    public @Nullable String of(String key) {
      String limit = Objects.requireNonNull(limits.get(key));
      return hasOpinion ? limit : null;
    }
  }

  public static void report() {
    String limit = "limit=1000000000/1h";
    String lookUp = "limit-from=@plans.of(#key)";
    try (Slidegate fixed = new Slidegate(null, limit);
        Slidegate expression =
            new Slidegate(null, Map.of("plans", new Plans(false)), limit, lookUp);
        Slidegate own = new Slidegate(null, Map.of("plans", new Plans(true)), limit, lookUp)) {
      IntStream.range(0, KEYS / 10)
          .forEach(key -> own.limiter.override(Keys.address(key), "2000000000/1h", null));
      Keys keys = new Keys(KEYS);
      List<Rounds> nanos =
          Rounds.inTurns(
              8,
              ROUNDS,
              Stream.of(fixed, expression, own)
                  .<DoubleSupplier>map(gate -> () -> nanosADecision(gate, keys))
                  .toList());
      Table.header("Nanoseconds a decision", "Median");
      Table.row("a fixed limit", nanos.get(0).median());
      Table.row("the same, and an expression that gives null", nanos.get(1).median());
      Table.row("own limits and overrides", nanos.get(2).median());
      Table.row(
          "the last less the expression, against a fixed limit",
          nanos.get(2).minus(nanos.get(1).minus(nanos.get(0))).against(nanos.get(0)).asRatio());
    }
  }

  private static double nanosADecision(Slidegate gate, Keys keys) {
    long startNanos = System.nanoTime();
    for (int call = 0; call < CALLS; call++) {
      Outcome.expect(true, gate.limiter.tryAcquire(keys.random()).allowed());
    }
    return (double) (System.nanoTime() - startNanos) / CALLS;
  }
}
