package dev.slidegate.benchmarks.algorithms;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.benchmarks.harness.Slidegate;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.memory.Footprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The figures and the picture of docs/algorithms.md, from the real code on a manual clock. */
public final class AlgorithmFigures {
  private static final List<String> ALGORITHMS =
      List.of("sliding-window", "sliding-log", "fixed-window", "token-bucket", "leaky-bucket");
  private static final Path PICTURE = Path.of("docs/algorithms.svg");

  private AlgorithmFigures() {}

  public static void report() throws IOException {
    Table.header(
        "Algorithm", "Most admitted in any second under 100/1s", "Bytes for a key at 100/1m");
    Map<String, int[]> bursts = new LinkedHashMap<>();
    for (String algorithm : ALGORITHMS) {
      int[] admitted = meetBurst(algorithm);
      bursts.put(algorithm, admitted);
      Table.row(
          algorithm,
          BurstPicture.mostInOneSecond(admitted),
          Footprint.ofFullWindows(100, "algorithm=" + algorithm, "max-wait=0s"));
    }
    Files.writeString(PICTURE, BurstPicture.draw(bursts));

    Table.header(
        "sub-windows",
        "Refused at exactly 100/1m",
        "Refused at exactly 10,000/1m",
        "Bytes at 100/1m",
        "Bytes at 10,000/1m");
    for (int subWindows : List.of(1, 10, 20, 100, 1000)) {
      String setting = "sub-windows=" + subWindows;
      Table.row(
          subWindows,
          refusedAtTheLimit(100, setting),
          refusedAtTheLimit(10_000, setting),
          Footprint.ofFullWindows(100, setting),
          Footprint.ofFullWindows(10_000, setting));
    }
  }

  /** The calls admitted in each millisecond, when two are made in each one of the burst. */
  private static int[] meetBurst(String algorithm) {
    ManualTimeSource time = new ManualTimeSource();
    int[] admitted = new int[BurstPicture.END_MILLIS];
    try (Slidegate gate =
        new Slidegate(time, "limit=100/1s", "algorithm=" + algorithm, "max-wait=0s")) {
      for (int milli = 0; milli < admitted.length; milli++) {
        for (int call = 0; milli >= BurstPicture.START_MILLIS && call < 2; call++) {
          admitted[milli] += gate.limiter.tryAcquire("client").allowed() ? 1 : 0;
        }
        time.advance(Duration.ofMillis(1));
      }
    }
    return admitted;
  }

  /** The share refused, over 200 minutes, of a caller who never exceeds so many calls a minute. */
  private static String refusedAtTheLimit(int limit, String setting) {
    ManualTimeSource time = new ManualTimeSource();
    int calls = 200 * limit;
    int refused = 0;
    try (Slidegate gate = new Slidegate(time, "limit=" + limit + "/1m", setting)) {
      for (int call = 0; call < calls; call++) {
        refused += gate.limiter.tryAcquire("client").allowed() ? 0 : 1;
        time.advance(Duration.ofMinutes(1).dividedBy(limit));
      }
    }
    return String.format(Locale.ROOT, "%.1f%%", 100.0 * refused / calls);
  }
}
