package dev.slidegate.benchmarks;

import java.util.LinkedHashMap;
import java.util.Map;

/** Runs the benchmark that is named, and prints its result as a Markdown table. */
public final class Main {
  private Main() {}

  private interface Report {
    void print() throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, Report> reports = new LinkedHashMap<>();
    reports.put("promise", Promise::report);
    reports.put("decisions", DecisionBenchmark::report);
    reports.put("bytes", Footprint::report);
    reports.put("garbage", Garbage::report);
    reports.put("annotation", AnnotationBenchmark::report);
    reports.put("http", HttpThroughput::servlet);
    reports.put("routes", HttpThroughput::routes);
    reports.put("webflux", HttpThroughput::webFlux);
    reports.put("gateway", HttpThroughput::gateway);
    reports.put("redis", RedisBenchmark::report);
    reports.put("limits", OwnLimits::report);
    reports.put("scaling", ScalingBenchmark::report);
    reports.put("expiry", Expiry::report);
    reports.put("lateness", Lateness::report);
    reports.put("algorithms", AlgorithmFigures::report);
    reports.put("soak", Soak::report);
    Report report = reports.get(arguments[0]);
    if (report == null) {
      throw new IllegalArgumentException(
          "Name one or more of: " + String.join(" ", reports.keySet()));
    }
    System.out.printf("%n## %s%n", arguments[0]);
    report.print();
    System.exit(0); // Some peers leave threads running.
  }
}
