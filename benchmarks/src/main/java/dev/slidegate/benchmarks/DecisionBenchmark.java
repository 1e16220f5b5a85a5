package dev.slidegate.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A keyed decision in memory. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class DecisionBenchmark {
  @Param public Contender contender;

  @Param("true")
  public boolean admit;

  @Param("1")
  public int keyCount;

  private Keys keys;
  private Predicate<String> limiter;

  @Setup
  public void setUp() {
    keys = new Keys(keyCount);
    limiter =
        admit
            ? contender.limiter(1_000_000_000, Duration.ofSeconds(1))
            : contender.limiter(1, Duration.ofHours(1));
    keys.touch(limiter);
  }

  @TearDown(Level.Iteration)
  public void checkOutcome() {
    Jmh.expect(admit, decide());
  }

  @Benchmark
  public boolean decide() {
    return limiter.test(keys.random());
  }

  static void report() {
    Table.header(
        "Million decisions a second",
        "Slidegate",
        "Guava",
        "Bucket4j",
        "Resilience4j",
        "Sentinel",
        "Floor",
        "Against the fastest peer");
    List<Double> ratios = new ArrayList<>();
    for (boolean admit : List.of(true, false)) {
      for (int keys : List.of(1, 100_000)) {
        for (int threads : List.of(1, 2)) {
          double[] speeds =
              Arrays.stream(Contender.values())
                  .mapToDouble(
                      contender ->
                          contender == Contender.SENTINEL && keys > 1
                              ? Double.NaN
                              : Jmh.callsPerSecond(
                                      DecisionBenchmark.class,
                                      threads,
                                      2,
                                      "contender",
                                      contender,
                                      "admit",
                                      admit,
                                      "keyCount",
                                      keys)
                                  / 1e6)
                  .toArray();
          double ratio = speeds[0] / Math.max(speeds[1], Math.max(speeds[2], speeds[3]));
          ratios.add(ratio);
          String cell =
              String.format(
                  Locale.ROOT,
                  "%s, %,d key%s, %d thread%s",
                  admit ? "admit" : "refuse",
                  keys,
                  keys > 1 ? "s" : "",
                  threads,
                  threads > 1 ? "s" : "");
          Table.row(
              cell,
              speeds[0],
              speeds[1],
              speeds[2],
              speeds[3],
              speeds[4],
              speeds[5],
              Table.ratio(ratio));
        }
      }
    }
    double mean = Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size());
    System.out.printf(
        "%nGeometric mean %s, lowest cell %s.%n",
        Table.ratio(mean), Table.ratio(Collections.min(ratios)));
  }
}
