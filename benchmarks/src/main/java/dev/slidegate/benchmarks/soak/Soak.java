package dev.slidegate.benchmarks.soak;

import dev.slidegate.benchmarks.harness.Processes;
import dev.slidegate.benchmarks.harness.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * Ten minutes of mixed load on the packaged sample, on both stores at once. It fails if the heap or
 * the threads grow, if a waiter, a place, an override or a pause is left, or if a meter or a quota
 * differs from what the clients saw. The environment variable SOAK_SECONDS sets another length.
 */
public final class Soak {
  private static final long SECONDS =
      Long.parseLong(System.getenv().getOrDefault("SOAK_SECONDS", "600"));

  /**
   * By then the one-minute windows have begun to expire, and the table has its lasting size. A run
   * that ends sooner says nothing about growth.
   */
  private static final long SETTLED_SECONDS = 180;

  private Soak() {}

  private record Size(double heapMegabytes, long threads) {}

  private record Sample(
      String store,
      Process process,
      SoakClients clients,
      SoakTraffic traffic,
      SoakTenants tenants,
      List<Size> sizes) {}

  public static void report() throws IOException, InterruptedException {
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
                "--slidegate.data-directory=benchmarks/target/soak-" + UUID.randomUUID(),
                "--spring.data.redis.host=127.0.0.1",
                "--spring.data.redis.port=" + redisPort,
                "--slidegate.redis.timeout=2s",
                "--slidegate.http.trusted-proxies=127.0.0.1",
                "--slidegate.policies.stock.max-wait=100ms");
        processes.add(process);
        SoakClients clients = new SoakClients(port);
        samples.add(
            new Sample(
                store,
                process,
                clients,
                new SoakTraffic(clients),
                new SoakTenants(clients),
                new ArrayList<>()));
      }
      for (Sample sample : samples) {
        sample.traffic.start();
        sample.tenants.start();
      }
      long first = Math.min(SECONDS, SETTLED_SECONDS);
      for (long seconds : List.of(first, SECONDS - first)) {
        TimeUnit.SECONDS.sleep(seconds);
        for (Sample sample : samples) {
          sample.sizes.add(sizeOf(sample));
        }
      }
      samples.forEach(sample -> sample.clients.stop());
      Thread.sleep(SoakTenants.BRIEFLY.plusSeconds(2).toMillis());
      Table.header(
          "Store",
          "Requests",
          "Waits",
          "Fallbacks",
          "Most in a minute under 5/1m",
          "Chats",
          "Most at once under 3",
          "Operator's rounds",
          "Live MB when settled",
          "at the end",
          "Threads when settled",
          "at the end",
          "Waiters left",
          "Counts that differ");
      if (samples.stream().filter(sample -> !printAndJudge(sample)).count() > 0) {
        throw new IllegalStateException("The soak failed");
      }
    } finally {
      processes.forEach(Process::destroy);
    }
  }

  private static Size sizeOf(Sample sample) throws IOException {
    String histogram =
        Processes.output("jcmd", Long.toString(sample.process.pid()), "GC.class_histogram");
    return new Size(
        SoakClients.numberAfter("Total\\s+\\d+\\s+", histogram) / 1e6,
        sample.clients.meter("jvm.threads.live"));
  }

  private static boolean printAndJudge(Sample sample) {
    SoakClients clients = sample.clients;
    SoakTraffic traffic = sample.traffic;
    Size before = sample.sizes.get(0);
    Size after = sample.sizes.get(1);
    long waiters = clients.meter("slidegate.queue.waiting");
    long fallbacks = clients.meter("slidegate.store.fallbacks");
    List<String> wrong = new ArrayList<>(clients.metersThatDiffer());
    wrong.addAll(sample.tenants.faults());
    Table.row(
        sample.store,
        clients.requests(),
        clients.meter("slidegate.wait"),
        fallbacks,
        traffic.mostSuggestionsInAMinute(),
        sample.tenants.chats(),
        sample.tenants.mostChatsAtOnce(),
        sample.tenants.operatorRounds(),
        before.heapMegabytes,
        after.heapMegabytes,
        before.threads,
        after.threads,
        waiters,
        wrong.isEmpty() ? "none" : wrong);
    return after.heapMegabytes < 1.1 * before.heapMegabytes
        && after.threads <= before.threads + 10
        && waiters == 0
        && fallbacks == 0
        && traffic.mostSuggestionsInAMinute() == 5
        && wrong.isEmpty();
  }
}
