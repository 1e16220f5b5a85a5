package dev.slidegate.support;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Application contexts with Slidegate and a manual clock, and no web server. */
public final class Contexts {
  private Contexts() {}

  public static ApplicationContextRunner with(String properties, Class<?>... beans) {
    return new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(SlidegateAutoConfiguration.class))
        .withBean(ManualTimeSource.class)
        .withPropertyValues(properties.lines().toArray(String[]::new))
        .withUserConfiguration(beans);
  }

  /** How many of so many calls are not refused. */
  public static long passing(int calls, Runnable call) {
    long passed = 0;
    for (int i = 0; i < calls; i++) {
      try {
        call.run();
        passed++;
      } catch (RateLimitExceededException refused) {
        // Not counted.
      }
    }
    return passed;
  }
}
