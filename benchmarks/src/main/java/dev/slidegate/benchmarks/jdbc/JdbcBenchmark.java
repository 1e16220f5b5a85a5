package dev.slidegate.benchmarks.jdbc;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.benchmarks.harness.Boot;
import dev.slidegate.benchmarks.harness.Callers;
import dev.slidegate.benchmarks.harness.Contender;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Table;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.jdbc.PrimaryKeyMapper;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.postgresql.Bucket4jPostgreSQL;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** Decisions a second on PostgreSQL. The contenders of a row take turns. */
public final class JdbcBenchmark {
  private static final int AMPLE = 1_000_000_000;
  private static final int ROUNDS = 11;
  private static final int WARM_UPS = 4;
  private static final int FIRST_WARM_UPS = 20;
  private static final Duration ROUND = Duration.ofMillis(400);

  private JdbcBenchmark() {}

  public static void report() throws IOException, InterruptedException {
    try (Postgres database = new Postgres();
        ConfigurableApplicationContext slidegate = slidegate(database.pool);
        Callers many = new Callers(16, ROUND);
        Callers lone = new Callers(1, ROUND)) {
      database.run("CREATE TABLE bucket (id VARCHAR PRIMARY KEY, state BYTEA)");
      database.run("CREATE TABLE counter AS SELECT 1 AS id, 0 AS used");
      Predicate<String> ample = limiter(slidegate, "ample");
      List<Predicate<String>> all =
          List.of(
              ample,
              bucket4j(database.pool, "plain", Optimization.NONE_OPTIMIZED),
              bucket4j(database.pool, "batching", Optimizations.batching()));

      Table.header(
          "Decisions a second, 16 threads",
          "Slidegate",
          "Bucket4j",
          "Against it",
          "The same, batching",
          "Against that");
      compare("1,000 keys", measure(many, FIRST_WARM_UPS, 1000, all));
      compare("one hot key", measure(many, WARM_UPS, 1, all));

      Table.header("Decisions a second", "Measured", "Compared with", "Time against that");
      List<Predicate<String>> quotas =
          List.of(limiter(slidegate, "history"), limiter(slidegate, "quota"));
      cost(
          "`history`, against none; 16 threads, 1,000 keys", measure(many, WARM_UPS, 1000, quotas));
      cost("`history`, against none; a lone caller", measure(lone, WARM_UPS, 1000, quotas));
      cost(
          "a lone caller, against one committed `UPDATE`",
          measure(
              lone,
              WARM_UPS,
              1,
              List.of(
                  ample,
                  key -> database.run("UPDATE counter SET used = used + 1 WHERE id = 1") == 0)));

      flood(database, slidegate.getBean(WindowRegistry.class).limiter("full"));
    }
  }

  private static List<Rounds> measure(
      Callers callers, int warmUps, int keyCount, List<Predicate<String>> limiters) {
    Keys keys = new Keys(keyCount);
    limiters.forEach(keys::touch);
    return Rounds.inTurns(
        warmUps,
        ROUNDS,
        limiters.stream()
            .<DoubleSupplier>map(
                limiter ->
                    () ->
                        callers.perSecond(() -> Outcome.expect(true, limiter.test(keys.random()))))
            .toList());
  }

  private static void compare(String row, List<Rounds> all) {
    Rounds own = all.get(0);
    Table.row(
        row,
        own.median(),
        all.get(1).median(),
        own.against(all.get(1)).asRatio(),
        all.get(2).median(),
        own.against(all.get(2)).asRatio());
  }

  private static void cost(String row, List<Rounds> two) {
    Table.row(
        row, two.get(0).median(), two.get(1).median(), two.get(1).against(two.get(0)).asRatio());
  }

  /** A paused key asks nothing, so its row shows what an instance in use sends anyway. */
  private static void flood(Postgres database, RateLimiter limiter) {
    int seconds = 9;
    String statements = "SELECT SUM(calls) FROM pg_stat_statements WHERE query LIKE '%slidegate%'";
    Outcome.expect(true, limiter.tryAcquire("full").allowed());
    limiter.pause("paused", Duration.ofHours(1));
    Table.header("A flood of 16 threads", "Refusals a second", "Statements a second");
    try (Callers callers = new Callers(16, Duration.ofSeconds(seconds))) {
      for (String key : List.of("full", "paused")) {
        DoubleSupplier flood =
            () -> callers.perSecond(() -> Outcome.expect(false, limiter.tryAcquire(key).allowed()));
        var unused = flood.getAsDouble();
        long before = database.run(statements);
        double refusals = flood.getAsDouble();
        Table.row(
            "a " + key + " key", refusals, (database.run(statements) - before) / (double) seconds);
      }
    }
  }

  /** It denies what the database does not decide, which would end the run. */
  private static ConfigurableApplicationContext slidegate(DataSource pool) {
    List<String> properties =
        new ArrayList<>(
            List.of(
                "slidegate.store=jdbc",
                "slidegate.jdbc.prefix=benchmark",
                "slidegate.jdbc.timeout=5s",
                "slidegate.policies.history.history=400d",
                "slidegate.policies.history.show-keys=true"));
    Map.of(
            "ample",
            AMPLE + "/1s",
            "full",
            "1/1h",
            "quota",
            AMPLE + "/month",
            "history",
            AMPLE + "/month")
        .forEach(
            (policy, limit) -> {
              properties.add("slidegate.policies." + policy + ".limit=" + limit);
              properties.add("slidegate.policies." + policy + ".on-store-failure=deny");
            });
    return Boot.builder("slidegate", WebApplicationType.NONE, properties)
        .initializers(context -> context.getBeanFactory().registerSingleton("dataSource", pool))
        .run();
  }

  private static Predicate<String> limiter(
      ConfigurableApplicationContext slidegate, String policy) {
    RateLimiter limiter = slidegate.getBean(WindowRegistry.class).limiter(policy);
    return key -> limiter.tryAcquire(key).allowed();
  }

  private static Predicate<String> bucket4j(
      DataSource pool, String name, Optimization optimization) {
    var manager =
        Bucket4jPostgreSQL.selectForUpdateBasedBuilder(pool)
            .primaryKeyMapper(PrimaryKeyMapper.STRING)
            .build();
    BucketConfiguration configuration =
        BucketConfiguration.builder()
            .addLimit(limit -> limit.capacity(AMPLE).refillGreedy(AMPLE, Duration.ofSeconds(1)))
            .build();
    var buckets =
        Contender.inMap(
            key ->
                manager
                    .builder()
                    .withOptimization(optimization)
                    .build(name + ":" + key, () -> configuration));
    return key -> buckets.apply(key).tryConsume(1);
  }
}
