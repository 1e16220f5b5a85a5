package dev.slidegate.benchmarks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs the benchmarks that are named, and prints each result as a Markdown table. */
public final class Main {
  private Main() {}

  private interface Report {
    void print() throws Exception;
  }

  public static void main(String[] names) throws Exception {
    Map<String, Report> reports = new LinkedHashMap<>();
    reports.put("promise", Promise::report);
    reports.put("decisions", DecisionBenchmark::report);
    reports.put("bytes", Footprint::report);
    reports.put("annotation", AnnotationBenchmark::report);
    reports.put("http", HttpThroughput::report);
    reports.put("redis", RedisBenchmark::report);
    reports.put("scaling", ScalingBenchmark::report);
    reports.put("expiry", Expiry::report);
    reports.put("lateness", Lateness::report);
    reports.put("algorithms", AlgorithmFigures::report);
    reports.put("soak", Soak::report);
    if (names.length == 0 || !reports.keySet().containsAll(List.of(names))) {
      System.err.println("Name one or more of: " + String.join(" ", reports.keySet()));
      System.exit(2);
    }
    for (String name : names) {
      System.out.printf("%n## %s%n", name);
      Objects.requireNonNull(reports.get(name)).print();
    }
    System.exit(0); // Some peers leave threads running.
  }
}
