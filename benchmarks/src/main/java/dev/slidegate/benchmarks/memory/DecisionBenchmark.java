package dev.slidegate.benchmarks.memory;

import dev.slidegate.benchmarks.harness.Contender;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.harness.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A keyed decision in memory. */
public final class DecisionBenchmark {
  /** The compiler does not make the same code in every JVM, so each contender starts twice. */
  private static final int STARTS = 2;

  private static final List<Contender> CONTENDERS =
      List.of(Contender.SLIDEGATE, Contender.GUAVA, Contender.BUCKET4J, Contender.RESILIENCE4J);

  private DecisionBenchmark() {}

  /** Takes the contender, whether it is to admit, the number of keys, and what holds a peer. */
  public static void main(String[] arguments) throws Exception {
    Contender contender = Contender.valueOf(arguments[0]);
    boolean admit = Boolean.parseBoolean(arguments[1]);
    Keys keys = new Keys(Integer.parseInt(arguments[2]));
    Contender.Holder holder = Contender.Holder.valueOf(arguments[3]);
    Predicate<String> limiter =
        admit
            ? contender.limiter(1_000_000_000, Duration.ofSeconds(1), holder)
            : contender.limiter(1, Duration.ofHours(1), holder);
    keys.touch(limiter);
    Worker.serve(() -> Outcome.expect(admit, limiter.test(keys.random())));
  }

  public static void report(Contender.Holder holder) throws IOException {
    Map<String, List<Rounds>> cells = new LinkedHashMap<>();
    for (int start = 0; start < STARTS; start++) {
      for (boolean admit : List.of(true, false)) {
        measure(holder, admit, 1, cells);
        measure(holder, admit, 100_000, cells);
      }
    }
    print(cells);
  }

  private static void measure(
      Contender.Holder holder, boolean admit, int keys, Map<String, List<Rounds>> cells)
      throws IOException {
    List<Worker> workers = new ArrayList<>();
    try {
      for (Contender contender : CONTENDERS) {
        workers.add(new Worker(DecisionBenchmark.class, contender, admit, keys, holder));
      }
      for (int threads : List.of(1, 2)) {
        List<DoubleSupplier> turns =
            workers.stream()
                .<DoubleSupplier>map(worker -> () -> worker.millionsASecond(threads))
                .toList();
        cells.merge(
            String.format(
                Locale.ROOT,
                "%s, %s, %s",
                admit ? "admit" : "refuse",
                keys > 1 ? "100,000 keys" : "1 key",
                threads > 1 ? "2 threads" : "1 thread"),
            Rounds.inTurns(threads == 1 ? 10 : 4, 8, turns),
            (earlier, later) ->
                IntStream.range(0, turns.size())
                    .mapToObj(each -> earlier.get(each).and(later.get(each)))
                    .toList());
      }
    } finally {
      workers.forEach(Worker::close);
    }
  }

  private static void print(Map<String, List<Rounds>> cells) {
    Table.header(
        "Million decisions a second",
        "Slidegate",
        "Guava",
        "Bucket4j",
        "Resilience4j",
        "Against the fastest peer");
    List<Double> ratios = new ArrayList<>();
    cells.forEach(
        (cell, all) -> {
          List<Rounds> peers = all.subList(1, CONTENDERS.size());
          Rounds ratio =
              all.get(0).against(Collections.max(peers, Comparator.comparing(Rounds::median)));
          ratios.add(ratio.median());
          List<Object> row = new ArrayList<>(List.of(cell, all.get(0).median()));
          peers.forEach(peer -> row.add(peer.median()));
          row.add(ratio.asRatio());
          Table.row(row.toArray());
        });
    double mean = Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size());
    System.out.printf(
        "%nGeometric mean %s, lowest cell %s.%n",
        Table.ratio(mean), Table.ratio(Collections.min(ratios)));
  }
}
