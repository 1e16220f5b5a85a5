package dev.slidegate.benchmarks;

import com.giffing.bucket4j.spring.boot.starter.context.RateLimiting;
import dev.slidegate.RateLimited;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** An admitted call of an annotated method, keyed by its argument, over 1,000 keys. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class AnnotationBenchmark {
  @Param("slidegate")
  public String library;

  private final Keys keys = new Keys(1000);
  private ConfigurableApplicationContext context;
  private Service service;

  /** Each library sees only its own annotation. */
  public static class Service {
    @RateLimited(value = "p", key = "#user")
    @RateLimiting(name = "p", cacheKey = "#user")
    @io.github.resilience4j.ratelimiter.annotation.RateLimiter(name = "#user")
    public int call(String user) {
      return user.length();
    }
  }

  @Setup
  public void setUp() {
    try (ConfigurableApplicationContext strict = start(1, "hours")) {
      Service limited = strict.getBean(Service.class);
      Jmh.expect(true, passes(limited, "first") && passes(limited, "second"));
      Jmh.expect(false, passes(limited, "first"));
    }
    context = start(1_000_000_000, "seconds");
    service = context.getBean(Service.class);
  }

  private static boolean passes(Service service, String user) {
    try {
      return service.call(user) > 0;
    } catch (RuntimeException refused) {
      return false;
    }
  }

  private ConfigurableApplicationContext start(int count, String unit) {
    List<String> properties = new ArrayList<>(Boot.BUCKET4J_CACHE);
    properties.addAll(
        List.of(
            "slidegate.policies.p.limit=" + count + "/" + unit,
            "bucket4j.methods[0].name=p",
            "bucket4j.methods[0].cache-name=buckets",
            "bucket4j.methods[0].rate-limit.bandwidths[0].capacity=" + count,
            "bucket4j.methods[0].rate-limit.bandwidths[0].time=1",
            "bucket4j.methods[0].rate-limit.bandwidths[0].unit=" + unit,
            "resilience4j.ratelimiter.configs.default.limit-for-period=" + count,
            "resilience4j.ratelimiter.configs.default.limit-refresh-period=1" + unit.charAt(0),
            "resilience4j.ratelimiter.configs.default.timeout-duration=0"));
    return Boot.start(library, WebApplicationType.NONE, properties, Service.class);
  }

  @TearDown
  public void tearDown() {
    context.close();
  }

  @Benchmark
  public int call() {
    return service.call(keys.random());
  }

  static void report() {
    double[] speeds =
        Stream.of("slidegate", "bucket4j", "resilience4j")
            .mapToDouble(
                library ->
                    Jmh.callsPerSecond(AnnotationBenchmark.class, 1, 6, "library", library) / 1e6)
            .toArray();
    Table.header(
        "Million calls a second",
        "Slidegate",
        "Bucket4j starter",
        "Resilience4j",
        "Against the faster");
    Table.row(
        "annotated, keyed by an argument",
        speeds[0],
        speeds[1],
        speeds[2],
        Table.ratio(speeds[0] / Math.max(speeds[1], speeds[2])));
  }
}
