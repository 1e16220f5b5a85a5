package dev.slidegate.benchmarks.http;

import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Processes;
import dev.slidegate.benchmarks.harness.Rounds;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Loads servers with wrk, in {@link Rounds}. */
final class HttpLoad implements AutoCloseable {
  private static final int CONNECTIONS = 16;

  private final List<Process> processes = new ArrayList<>();

  record Server(Process process, int port) {
    Cell cell(String name, String path, boolean admitted) {
      return new Cell(name, this, path, List.of(), admitted, new ArrayList<>());
    }

    /** As a CDN and a load balancer pass a request on. */
    Cell proxiedCell(String name, String path) {
      return new Cell(
          name,
          this,
          path,
          List.of("-H", "X-Forwarded-For: 203.0.113.7, 10.0.0.5"),
          true,
          new ArrayList<>());
    }
  }

  record Round(double perSecond, double cpuMicros) {}

  record Cell(
      String name,
      Server server,
      String path,
      List<String> options,
      boolean admitted,
      List<Round> rounds) {
    Rounds of(ToDoubleFunction<Round> figure) {
      return new Rounds(rounds.stream().mapToDouble(figure));
    }
  }

  /**
   * Starts a server in a JVM of its own. Its last argument is its port.
   *
   * @param without a pattern for the jars that it must not see
   */
  Server start(Class<?> main, String without, String... arguments)
      throws IOException, InterruptedException {
    int port = Processes.freePort();
    String classpath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !new File(entry).getName().matches(without))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(
            List.of(
                "java",
                "-Xms1g",
                "-Xmx1g",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseG1GC",
                "-cp",
                classpath,
                main.getName()));
    command.addAll(List.of(arguments));
    command.add(Integer.toString(port));
    Process process = Processes.serve(port, command.toArray(String[]::new));
    processes.add(process);
    return new Server(process, port);
  }

  int startRedis() throws IOException, InterruptedException {
    int port = Processes.freePort();
    processes.add(Processes.redis(port));
    return port;
  }

  static void measure(List<Cell> cells, int warmUpSeconds, int rounds) throws IOException {
    for (Cell cell : cells) {
      load(cell, 1, warmUpSeconds); // One connection leaves the compiler a core.
      load(cell, CONNECTIONS, warmUpSeconds / 2);
    }
    for (int round = 0; round < rounds; round++) {
      for (Cell cell : cells) {
        cell.rounds.add(load(cell, CONNECTIONS, 1));
      }
    }
  }

  private static Round load(Cell cell, int connections, int seconds) throws IOException {
    Duration before = cpu(cell);
    List<String> command =
        new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "-d" + seconds + "s"));
    command.addAll(cell.options);
    command.add("http://127.0.0.1:" + cell.server.port + cell.path);
    String output = Processes.output(command.toArray(String[]::new));
    double cpuMicros = cpu(cell).minus(before).toNanos() / 1e3;
    Outcome.expect(cell.admitted, !output.contains("Non-2xx"));
    return new Round(
        number(output, "Requests/sec:\\s*([\\d.]+)"),
        cpuMicros / number(output, "\\s(\\d+) requests in"));
  }

  private static Duration cpu(Cell cell) {
    return cell.server.process.info().totalCpuDuration().orElseThrow();
  }

  private static double number(String output, String pattern) {
    return Double.parseDouble(output.replaceAll("(?s).*" + pattern + ".*", "$1"));
  }

  @Override
  public void close() {
    processes.forEach(Process::destroy);
  }
}
