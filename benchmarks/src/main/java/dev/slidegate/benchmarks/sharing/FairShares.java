package dev.slidegate.benchmarks.sharing;

import dev.slidegate.Decision;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.benchmarks.harness.Processes;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.text.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * How tenants fare under one limit. Arrivals are random and seeded, so every run in memory prints
 * the same.
 */
public final class FairShares {
  private static final Path TRACE = Path.of("../shared/data/llm-trace.csv");
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final int SECONDS = 30;
  private static final int FIRST_SECONDS = 3;

  private final int redisPort;

  private FairShares(int redisPort) {
    this.redisPort = redisPort;
  }

  private record Tenant(int perSecond, int weight) {}

  /** For each tenant and second. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Calls(double[][] asked, double[][] passed) {
    static double sum(double[][] calls, int fromTenant, int toTenant, int fromSecond) {
      return Arrays.stream(calls, fromTenant, toTenant)
          .flatMapToDouble(own -> Arrays.stream(own).skip(fromSecond))
          .sum();
    }

    double used() {
      return sum(passed, 0, passed.length, 0) / (1000.0 * SECONDS);
    }

    /** Of the calls of all tenants but the first. */
    double othersPassed(int fromSecond) {
      return sum(passed, 1, passed.length, fromSecond) / sum(asked, 1, asked.length, fromSecond);
    }

    Map<String, double[]> lines() {
      double[] others = new double[SECONDS];
      Arrays.setAll(
          others, second -> Arrays.stream(passed).skip(1).mapToDouble(own -> own[second]).sum());
      return new TreeMap<>(
          Map.of("light tenants, asking 300", others, "one flood, asking 10,000", passed[0]));
    }
  }

  public static void inMemory() throws IOException {
    FairShares shares = new FairShares(0);
    shares.print();
    new LineChart()
        .panel(
            "Calls admitted each second under 1000/1s, first come first served",
            1000,
            shares.besideFlood(false).lines())
        .panel("The same with share-by", 1000, shares.besideFlood(true).lines())
        .write("shares.svg");
  }

  public static void onRedis() throws IOException, InterruptedException {
    int port = Processes.freePort();
    Process redis = Processes.redis(port);
    try {
      new FairShares(port).print();
    } finally {
      redis.destroy();
    }
  }

  private void print() throws IOException {
    Table.header("Case", "Figure", redisPort == 0 ? "One instance" : "Three on Redis");
    Table.row(
        "A tenfold flood alone", "limit used", percent(run(true, new Tenant(10_000, 1)).used()));
    Calls beside = besideFlood(true);
    Table.row(
        "Beside it, three tenants ask for 10% each",
        "they get", percent(beside.othersPassed(FIRST_SECONDS)));
    Table.row("", "with the first " + FIRST_SECONDS + " s", percent(beside.othersPassed(0)));
    Table.row("", "limit used", percent(beside.used()));
    for (int times : List.of(2, 10)) {
      double[][] passed =
          run(true, new Tenant(1000 * times, 3), new Tenant(1000 * times, 1)).passed;
      Table.row(
          "Two " + times + "-fold floods, weights 3 and 1",
          "ratio",
          Calls.sum(passed, 0, 1, 0) / Calls.sum(passed, 1, 2, 0));
    }
    for (Algorithm algorithm : List.of(Algorithm.SLIDING_WINDOW, Algorithm.TOKEN_BUCKET)) {
      Table.row(
          "A batch of 500 waits under 100/1s, " + Names.of(algorithm),
          "a small tenant's longest wait, ms",
          batch(algorithm, true, true).longestWaitMillis);
      Table.row("", "with no shares", batch(algorithm, false, true).longestWaitMillis);
      Table.row("", "the batch alone, ms", batch(algorithm, true, false).millis);
      Table.row("", "with no shares", batch(algorithm, false, false).millis);
    }
    if (Files.exists(TRACE)) {
      trace(true);
      trace(false);
    } else {
      Table.row("A model's trace", "needs " + TRACE, Double.NaN);
    }
  }

  private static String percent(double fraction) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * fraction);
  }

  private Calls besideFlood(boolean shared) {
    Tenant light = new Tenant(100, 1);
    return run(shared, new Tenant(10_000, 1), light, light, light);
  }

  private Calls run(boolean shared, Tenant... tenants) {
    Random random = new Random(1);
    int all = Arrays.stream(tenants).mapToInt(Tenant::perSecond).sum();
    Calls calls =
        new Calls(new double[tenants.length][SECONDS], new double[tenants.length][SECONDS]);
    Deque<Long> window = new ArrayDeque<>();
    try (Instances instances =
        new Instances(redisPort, Algorithm.SLIDING_WINDOW, "1000/1s", Duration.ZERO)) {
      for (long nanos = 0;
          nanos < SECONDS * SECOND_NANOS;
          nanos += 1000 * Math.round(random.nextExponential() * 1e6 / all)) {
        instances.advanceTo(nanos);
        int tenant = 0;
        for (int pick = random.nextInt(all); pick >= tenants[tenant].perSecond; tenant++) {
          pick -= tenants[tenant].perSecond;
        }
        int second = (int) (nanos / SECOND_NANOS);
        calls.asked[tenant][second]++;
        if ((shared ? instances.share(tenant, tenants[tenant].weight) : instances.of(tenant))
            .tryAcquire(Instances.KEY)
            .allowed()) {
          calls.passed[tenant][second]++;
          window.add(nanos);
          if (window.size() > 1000 && nanos - window.remove() < SECOND_NANOS) {
            throw new IllegalStateException("The total was exceeded");
          }
        }
      }
    }
    return calls;
  }

  private record Batch(long millis, long longestWaitMillis) {}

  /** The small tenant calls five times a second, from just after the batch has come. */
  private Batch batch(Algorithm algorithm, boolean shared, boolean withSmall) {
    try (Instances instances =
        new Instances(redisPort, algorithm, "100/1s", Duration.ofSeconds(10))) {
      RateLimiter big = shared ? instances.share(0, 1) : instances.of(0);
      RateLimiter small = shared ? instances.share(1, 1) : instances.of(1);
      List<CompletableFuture<Decision>> batch =
          Stream.generate(() -> big.acquireAsync(Instances.KEY)).limit(500).toList();
      List<CompletableFuture<Decision>> others = new ArrayList<>();
      for (int millis = 10; instances.time.nanos() < 8 * SECOND_NANOS; millis += 10) {
        instances.settle();
        instances.advanceTo(millis * 1_000_000L);
        if (withSmall && millis % 200 == 50 && millis < 4000) {
          instances.settle();
          others.add(small.acquireAsync(Instances.KEY));
        }
      }
      return new Batch(longestWaitMillis(batch), longestWaitMillis(others));
    }
  }

  private static long longestWaitMillis(List<CompletableFuture<Decision>> calls) {
    return calls.stream()
        .mapToLong(call -> call.orTimeout(10, TimeUnit.SECONDS).join().waited().toMillis())
        .max()
        .orElse(0);
  }

  private record Answer(long nanos, Permit permit, long tokens) {}

  /** A call reserves its prompt and 1,000, and settles after 20 ms for each token of its answer. */
  private void trace(boolean shared) throws IOException {
    List<String[]> lines =
        Files.readAllLines(TRACE).stream().skip(1).map(line -> line.split(",", -1)).toList();
    LocalDateTime start = LocalDateTime.parse(lines.get(0)[0].replace(' ', 'T'));
    Random random = new Random(1);
    Queue<Answer> answers = new PriorityQueue<>(Comparator.comparingLong(Answer::nanos));
    IntSummaryStatistics light = new IntSummaryStatistics();
    IntSummaryStatistics large = new IntSummaryStatistics();
    try (Instances instances =
        new Instances(redisPort, Algorithm.SLIDING_WINDOW, "300000/1m", Duration.ZERO)) {
      for (String[] line : lines) {
        long nanos =
            Duration.between(start, LocalDateTime.parse(line[0].replace(' ', 'T'))).toNanos();
        while (!answers.isEmpty() && answers.element().nanos <= nanos) {
          Answer answer = answers.remove();
          instances.advanceTo(answer.nanos);
          answer.permit.settle(answer.tokens);
        }
        instances.advanceTo(nanos);
        int tenant = Math.max(0, random.nextInt(13) - 9);
        long prompt = Long.parseLong(line[1]);
        long generated = Long.parseLong(line[2]);
        Permit permit =
            (shared ? instances.share(tenant, 1) : instances.of(tenant))
                .tryReserve(Instances.KEY, prompt + 1000);
        answers.add(new Answer(nanos + generated * 20_000_000, permit, prompt + generated));
        if (tenant > 0) {
          light.accept(permit.decision().allowed() ? 0 : 1);
        }
        if (prompt >= 4000) {
          large.accept(permit.decision().allowed() ? 1 : 0);
        }
      }
    }
    Table.row(
        shared ? "A model's trace under 300000/1m, split 10:1:1:1" : "The same with no shares",
        "light tenants' calls refused",
        light.getSum() + " of " + light.getCount());
    Table.row("", "prompts of 4,000 or more that pass", percent(large.getAverage()));
  }
}
