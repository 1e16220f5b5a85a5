package dev.slidegate.benchmarks.memory;

import com.giffing.bucket4j.spring.boot.starter.context.RateLimiting;
import dev.slidegate.RateLimited;
import dev.slidegate.benchmarks.harness.Boot;
import dev.slidegate.benchmarks.harness.Keys;
import dev.slidegate.benchmarks.harness.Outcome;
import dev.slidegate.benchmarks.harness.Rounds;
import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.harness.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** An admitted call of an annotated method, keyed by its argument, over 1,000 keys. */
public final class AnnotationBenchmark {
  private AnnotationBenchmark() {}

  /** Each library sees only its own annotation. */
  public static class Service {
    @RateLimited(value = "p", key = "#user")
    @RateLimiting(name = "p", cacheKey = "#user")
    @io.github.resilience4j.ratelimiter.annotation.RateLimiter(name = "#user")
    public int call(String user) {
      return user.length();
    }
  }

  /** Takes the library. */
  public static void main(String[] arguments) throws Exception {
    String library = arguments[0];
    try (ConfigurableApplicationContext strict = start(library, 1, "hours")) {
      Service limited = strict.getBean(Service.class);
      Outcome.expect(true, passes(limited, "first") && passes(limited, "second"));
      Outcome.expect(false, passes(limited, "first"));
    }
    Service service = start(library, 1_000_000_000, "seconds").getBean(Service.class);
    Keys keys = new Keys(1000);
    Worker.serve(() -> Outcome.expect(true, service.call(keys.random()) > 0));
  }

  private static boolean passes(Service service, String user) {
    try {
      return service.call(user) > 0;
    } catch (RuntimeException refused) {
      return false;
    }
  }

  private static ConfigurableApplicationContext start(String library, int count, String unit) {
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

  public static void report() throws IOException {
    List<Worker> workers = new ArrayList<>();
    try {
      for (String library : List.of("slidegate", "bucket4j", "resilience4j")) {
        workers.add(new Worker(AnnotationBenchmark.class, library));
      }
      List<Rounds> all =
          Rounds.inTurns(
              40,
              21,
              workers.stream()
                  .<DoubleSupplier>map(worker -> () -> worker.millionsASecond(1))
                  .toList());
      List<String> names = List.of("Slidegate", "Bucket4j starter", "Resilience4j");
      Table.header("Library", "Million calls a second", "Slidegate against it");
      for (int each = 0; each < all.size(); each++) {
        Table.row(
            names.get(each),
            all.get(each).median(),
            each == 0 ? "" : all.get(0).against(all.get(each)).asRatio());
      }
    } finally {
      workers.forEach(Worker::close);
    }
  }
}
