package dev.slidegate.benchmarks;

import dev.slidegate.benchmarks.algorithms.AlgorithmFigures;
import dev.slidegate.benchmarks.algorithms.Promise;
import dev.slidegate.benchmarks.harness.Contender;
import dev.slidegate.benchmarks.http.HttpThroughput;
import dev.slidegate.benchmarks.jdbc.JdbcBenchmark;
import dev.slidegate.benchmarks.memory.AnnotationBenchmark;
import dev.slidegate.benchmarks.memory.DecisionBenchmark;
import dev.slidegate.benchmarks.memory.DirectoryBenchmark;
import dev.slidegate.benchmarks.memory.Expiry;
import dev.slidegate.benchmarks.memory.Footprint;
import dev.slidegate.benchmarks.memory.Garbage;
import dev.slidegate.benchmarks.memory.Lateness;
import dev.slidegate.benchmarks.memory.OwnLimits;
import dev.slidegate.benchmarks.memory.ScalingBenchmark;
import dev.slidegate.benchmarks.redis.RedisBenchmark;
import dev.slidegate.benchmarks.sharing.AdaptiveLimit;
import dev.slidegate.benchmarks.sharing.FairShares;
import dev.slidegate.benchmarks.sharing.ShareSpeed;
import dev.slidegate.benchmarks.soak.Soak;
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
    reports.put("decisions", () -> DecisionBenchmark.report(Contender.Holder.MAP));
    reports.put("caffeine", () -> DecisionBenchmark.report(Contender.Holder.CAFFEINE));
    reports.put("bytes", Footprint::report);
    reports.put("directory", DirectoryBenchmark::report);
    reports.put("garbage", Garbage::report);
    reports.put("annotation", AnnotationBenchmark::report);
    reports.put("http", HttpThroughput::servlet);
    reports.put("proxy", HttpThroughput::proxy);
    reports.put("routes", HttpThroughput::routes);
    reports.put("webflux", HttpThroughput::webFlux);
    reports.put("gateway", HttpThroughput::gateway);
    reports.put("redis", RedisBenchmark::report);
    reports.put("jdbc", JdbcBenchmark::report);
    reports.put("limits", OwnLimits::report);
    reports.put("scaling", ScalingBenchmark::report);
    reports.put("expiry", Expiry::report);
    reports.put("lateness", Lateness::report);
    reports.put("algorithms", AlgorithmFigures::report);
    reports.put("shares", FairShares::inMemory);
    reports.put("fleet-shares", FairShares::onRedis);
    reports.put("share-speed", ShareSpeed::report);
    reports.put("adaptive", AdaptiveLimit::report);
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
