package dev.slidegate.benchmarks;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What it costs that each of 100,000 keys has a limit of its own, and a tenth an override too. */
final class OwnLimits {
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

  static void report() {
    String limit = "limit=1000000000/1h";
    String lookUp = "limit-from=@plans.of(#key)";
    try (Slidegate fixed = new Slidegate(null, limit);
        Slidegate expression =
            new Slidegate(null, Map.of("plans", new Plans(false)), limit, lookUp);
        Slidegate own = new Slidegate(null, Map.of("plans", new Plans(true)), limit, lookUp)) {
      IntStream.range(0, KEYS / 10)
          .forEach(key -> own.limiter.override(Keys.address(key), "2000000000/1h", null));
      Keys keys = new Keys(KEYS);
      List<double[]> rounds = new ArrayList<>();
      for (int round = -5; round < ROUNDS; round++) {
        double[] nanos =
            Stream.of(fixed, expression, own)
                .mapToDouble(gate -> nanosADecision(gate, keys))
                .toArray();
        if (round >= 0) {
          rounds.add(nanos);
        }
      }
      Table.header("Nanoseconds a decision", "Median");
      Table.row("a fixed limit", median(rounds, nanos -> nanos[0]));
      Table.row("the same, and an expression that gives null", median(rounds, nanos -> nanos[1]));
      Table.row("own limits and overrides", median(rounds, nanos -> nanos[2]));
      Table.row(
          "the last less the expression, against a fixed limit",
          Table.ratio(median(rounds, nanos -> 1 + (nanos[2] - nanos[1]) / nanos[0])));
    }
  }

  private static double nanosADecision(Slidegate gate, Keys keys) {
    long startNanos = System.nanoTime();
    for (int call = 0; call < CALLS; call++) {
      Jmh.expect(true, gate.limiter.tryAcquire(keys.random()).allowed());
    }
    return (double) (System.nanoTime() - startNanos) / CALLS;
  }

  private static double median(List<double[]> rounds, ToDoubleFunction<double[]> figure) {
    return rounds.stream().mapToDouble(figure).sorted().toArray()[rounds.size() / 2];
  }
}
