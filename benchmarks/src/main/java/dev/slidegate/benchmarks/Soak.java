package dev.slidegate.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Ten minutes of mixed load on the packaged sample, on both stores at once. It fails if the heap or
 * the threads grow, if a waiter is left, or if a meter differs from what the clients saw.
 */
final class Soak {
  private static final int MINUTES = 10;

  /** By then the one-minute windows have begun to expire, and the table has its lasting size. */
  private static final int SETTLED_MINUTE = 3;

  private Soak() {}

  private record Sample(
      String store,
      Process process,
      SoakTraffic traffic,
      List<Double> heapMegabytes,
      List<Double> threads) {}

  static void report() throws IOException, InterruptedException {
    int redisPort = Processes.freePort();
    List<Process> processes = new ArrayList<>(List.of(Processes.redis(redisPort)));
    try {
      List<Sample> samples = new ArrayList<>();
      for (String store : List.of("memory", "redis")) {
        int port = Processes.freePort();
        Process process =
            Processes.serve(
                port,
                "java",
                "-Xmx256m",
                "-jar",
                "sample-app/target/slidegate-sample.jar",
                "--server.port=" + port,
                "--slidegate.store=" + store,
                "--spring.data.redis.host=127.0.0.1",
                "--spring.data.redis.port=" + redisPort,
                "--slidegate.redis.timeout=2s",
                "--slidegate.http.trusted-proxies=127.0.0.1",
                "--slidegate.policies.stock.max-wait=100ms");
        processes.add(process);
        samples.add(
            new Sample(
                store, process, new SoakTraffic(port), new ArrayList<>(), new ArrayList<>()));
      }
      samples.forEach(sample -> sample.traffic.start());
      for (int minute = 1; minute <= MINUTES; minute++) {
        Thread.sleep(60_000);
        for (Sample sample : samples) {
          String histogram =
              Processes.output("jcmd", Long.toString(sample.process.pid()), "GC.class_histogram");
          sample.heapMegabytes.add(
              Long.parseLong(histogram.replaceAll("(?s).*Total\\s+\\d+\\s+(\\d+).*", "$1")) / 1e6);
          sample.threads.add(sample.traffic.meter("jvm.threads.live"));
        }
      }
      samples.forEach(sample -> sample.traffic.stop());
      Table.header(
          "Store",
          "Requests",
          "Waits",
          "Fallbacks",
          "Most in a minute under 5/1m",
          "Live MB at minute 3",
          "at minute 10",
          "Threads at minute 3",
          "at minute 10",
          "Waiters left",
          "Counts that differ");
      if (samples.stream().filter(sample -> !printAndJudge(sample)).count() > 0) {
        throw new IllegalStateException("The soak failed");
      }
    } finally {
      processes.forEach(Process::destroy);
    }
  }

  private static boolean printAndJudge(Sample sample) {
    SoakTraffic traffic = sample.traffic;
    double heapBefore = sample.heapMegabytes.get(SETTLED_MINUTE - 1);
    double heapAfter = sample.heapMegabytes.get(MINUTES - 1);
    long threadsBefore = Math.round(sample.threads.get(SETTLED_MINUTE - 1));
    long threadsAfter = Math.round(sample.threads.get(MINUTES - 1));
    long waiters = Math.round(traffic.meter("slidegate.queue.waiting"));
    long fallbacks = Math.round(traffic.meter("slidegate.store.fallbacks"));
    List<String> wrong = traffic.countsThatDiffer();
    Table.row(
        sample.store,
        traffic.requests(),
        Math.round(traffic.meter("slidegate.wait")),
        fallbacks,
        traffic.mostSuggestionsInAMinute(),
        heapBefore,
        heapAfter,
        threadsBefore,
        threadsAfter,
        waiters,
        wrong.isEmpty() ? "none" : wrong);
    return heapAfter < 1.1 * heapBefore
        && threadsAfter <= threadsBefore + 10
        && waiters == 0
        && fallbacks == 0
        && traffic.mostSuggestionsInAMinute() == 5
        && wrong.isEmpty();
  }
}
