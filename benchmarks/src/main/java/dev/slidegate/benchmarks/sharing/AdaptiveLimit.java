package dev.slidegate.benchmarks.sharing;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.sharing.Simulation.Backend;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code 5..200 concurrent} beside Netflix's limits with the same bounds, and the best fixed limit
 * for each case.
 */
public final class AdaptiveLimit {
  private static final List<String> NAMES =
      List.of(
          "Slidegate",
          "Gradient2",
          "Vegas",
          "Gradient2, windowed",
          "Vegas, windowed",
          "Best fixed");

  private AdaptiveLimit() {}

  public static void report() throws IOException {
    Table.header(Stream.concat(Stream.of("Case", "Figure"), NAMES.stream()).toArray());

    List<Simulation> steady = run(22, 600, 1200, second -> new Backend(20, 50));
    row(
        "20 workers at 3× overload for ten minutes",
        "capacity served",
        steady,
        each -> percent(each.served(0, 600)));
    row("", "99th percentile, against unloaded", steady, each -> Table.ratio(each.p99(0, 600)));
    row("", "mean limit in the second minute", steady, each -> Math.round(each.meanSize(60, 120)));
    row("", "and in the tenth", steady, each -> Math.round(each.meanSize(540, 600)));

    change(
        "Each call takes 4× as long, for a minute",
        22,
        1200,
        new Backend(20, 50),
        new Backend(20, 200));
    change("The same from 75% load", 22, 300, new Backend(20, 50), new Backend(20, 200));
    List<Simulation> fewer =
        change(
            "40 workers become 10, for a minute",
            40,
            2400,
            new Backend(40, 50),
            new Backend(10, 50));

    row(
        "Healthy: 2 ms, a fifth 200 ms, and a pause of 200 ms every 10 s",
        "refused of 300,000",
        run(200, 600, 500, second -> new Backend(1000, 2, 0.2, second % 10 == 9 ? 200 : 0)),
        each -> each.refused);

    new LineChart()
        .panel("The limit before 20 workers at 3× overload", 200, sizes(steady))
        .panel("The limit while 40 workers become 10 for the second minute", 200, sizes(fewer))
        .write("adaptive.svg");
  }

  private static List<Simulation> change(
      String title, int fixed, int callsPerSecond, Backend usual, Backend slow) {
    List<Simulation> runs =
        run(fixed, 180, callsPerSecond, second -> second / 60 == 1 ? slow : usual);
    row(title, "seconds to follow it down", runs, each -> seconds(each.secondsToFollow(60, 120)));
    row("", "and back", runs, each -> seconds(each.secondsToFollow(120, 180)));
    row("", "served while slow", runs, each -> percent(each.served(60, 120)));
    row(
        "",
        "99th percentile while slow, from 15 s on",
        runs,
        each -> Table.ratio(each.p99(75, 120)));
    return runs;
  }

  private static List<Simulation> run(
      int fixed, int seconds, int callsPerSecond, IntFunction<Backend> backends) {
    return Stream.of(
            Gate.slidegate("5..200 concurrent"),
            Gate.netflix(gradient2()),
            Gate.netflix(vegas()),
            Gate.netflix(WindowedLimit.newBuilder().build(gradient2())),
            Gate.netflix(WindowedLimit.newBuilder().build(vegas())),
            Gate.slidegate(fixed + " concurrent"))
        .map(gate -> new Simulation(gate, seconds, callsPerSecond, backends))
        .toList();
  }

  private static Limit gradient2() {
    return Gradient2Limit.newBuilder().minLimit(5).maxConcurrency(200).build();
  }

  private static Limit vegas() {
    return VegasLimit.newBuilder().maxConcurrency(200).build();
  }

  private static void row(
      String title, String figure, List<Simulation> runs, Function<Simulation, Object> cell) {
    Table.row(Stream.concat(Stream.of(title, figure), runs.stream().map(cell)).toArray());
  }

  private static Map<String, double[]> sizes(List<Simulation> runs) {
    Map<String, double[]> lines = new LinkedHashMap<>();
    IntStream.of(0, 3, 4).forEach(index -> lines.put(NAMES.get(index), runs.get(index).sizes));
    return lines;
  }

  private static String percent(double fraction) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * fraction);
  }

  private static Object seconds(int seconds) {
    return seconds < 0 ? "never" : seconds;
  }
}
