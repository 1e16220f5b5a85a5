package dev.slidegate.internal.redis;

import dev.slidegate.RateLimiter;
import dev.slidegate.TimeSource;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * An application process. For each line of properties that it reads it starts a context, waits for
 * the word, and reports how many calls of 16 threads each policy admitted.
 */
@EnableAutoConfiguration
final class FleetMember {
  static final String REPORT = "report: ";

  private FleetMember() {}

  public static void main(String[] arguments) throws IOException {
    long skewNanos = TimeUnit.SECONDS.toNanos(Long.parseLong(arguments[0]));
    TimeSource system = Clocks.system();
    BufferedReader orders =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = orders.readLine(); line != null; line = orders.readLine()) {
      try (ConfigurableApplicationContext context =
          new SpringApplicationBuilder(FleetMember.class)
              .web(WebApplicationType.NONE)
              .properties(line.split(" "))
              .properties(
                  "spring.application.name=fleet",
                  "slidegate.store=redis",
                  "slidegate.redis.timeout=30s",
                  "slidegate.policies.window.limit=100/1h",
                  "slidegate.policies.brief.limit=100/9s",
                  "slidegate.policies.log.limit=100/1h",
                  "slidegate.policies.log.algorithm=sliding-log")
              .initializers(
                  starting ->
                      starting
                          .getBeanFactory()
                          .registerSingleton("time", (TimeSource) () -> system.nanos() + skewNanos))
              .run()) {
        System.out.println(REPORT + "ready");
        for (String policy = orders.readLine(); !policy.isEmpty(); policy = orders.readLine()) {
          RateLimiter named = context.getBean(WindowRegistry.class).limiter(policy);
          System.out.println(REPORT + Race.sum(16, thread -> Rig.admitted(named, 63)));
        }
      }
    }
  }
}
