package dev.slidegate.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Requests a second through the filter, by wrk. Each library has a server of its own. The cells
 * take turns in short rounds, so that the machine's drift hits all alike, and the median of the
 * rounds' ratios counts.
 */
final class HttpThroughput {
  private static final int WARM_UP_SECONDS = 20;
  private static final int ROUNDS = 21;
  private static final int ROUND_SECONDS = 1;

  private HttpThroughput() {}

  private record Cell(String library, int port, String path, List<Double> rounds) {
    double median(IntToDoubleFunction ofRound) {
      return IntStream.range(0, ROUNDS).mapToDouble(ofRound).sorted().toArray()[ROUNDS / 2];
    }
  }

  static void report() throws IOException, InterruptedException {
    List<Process> servers = new ArrayList<>();
    List<Cell> cells = new ArrayList<>();
    try {
      for (String library : List.of("none", "slidegate", "bucket4j")) {
        int port = Processes.freePort();
        servers.add(
            Processes.serve(
                port,
                "java",
                "-Xms1g",
                "-Xmx1g",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseG1GC",
                "-cp",
                System.getProperty("java.class.path"),
                HttpServer.class.getName(),
                library,
                Integer.toString(port)));
        for (String path : List.of("admitted", "refused")) {
          cells.add(new Cell(library, port, path, new ArrayList<>()));
        }
      }
      for (Cell cell : cells) {
        load(cell, WARM_UP_SECONDS);
      }
      cells.remove(1); // With no limit both paths are alike, and the second only evens the warm-up.
      for (int round = 0; round < ROUNDS; round++) {
        for (Cell cell : cells) {
          cell.rounds.add(load(cell, ROUND_SECONDS));
        }
      }
    } finally {
      servers.forEach(Process::destroy);
    }
    Table.header(
        "Limiter", "Outcome", "Requests a second", "Slowest and fastest round", "Against no limit");
    for (Cell cell : cells) {
      String spread =
          String.format(
              Locale.ROOT,
              "%,.0f to %,.0f",
              Collections.min(cell.rounds),
              Collections.max(cell.rounds));
      Table.row(
          cell.library,
          cell.path,
          cell.median(cell.rounds::get),
          spread,
          Table.ratio(
              cell.median(round -> cell.rounds.get(round) / cells.get(0).rounds.get(round))));
    }
  }

  private static double load(Cell cell, int seconds) throws IOException {
    String output =
        Processes.output(
            "wrk",
            "-t1",
            "-c16",
            "-d" + seconds + "s",
            "http://127.0.0.1:" + cell.port + "/" + cell.path);
    Jmh.expect(
        cell.path.equals("admitted") || cell.library.equals("none"), !output.contains("Non-2xx"));
    return Double.parseDouble(output.replaceAll("(?s).*Requests/sec:\\s*([\\d.]+).*", "$1"));
  }
}
