package dev.slidegate.benchmarks.harness;

import dev.slidegate.RateLimiter;
import dev.slidegate.TimeSource;
import dev.slidegate.WindowRegistry;
import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** Slidegate as its auto-configuration sets it up, meters included, with one policy. */
public final class Slidegate implements AutoCloseable {
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  public final RateLimiter limiter;
  public final MeterRegistry meters = new SimpleMeterRegistry();

  /**
   * A null clock means the default. Settings look like {@code limit=5/1s}, or start with {@code
   * slidegate.}.
   */
  public Slidegate(@Nullable TimeSource time, String... settings) {
    this(time, Map.of(), settings);
  }

  /** The beans are for its expressions. */
  public Slidegate(@Nullable TimeSource time, Map<String, Object> beans, String... settings) {
    beans.forEach(context.getBeanFactory()::registerSingleton);
    Map<String, Object> properties = new HashMap<>(Map.of("slidegate.data-directory", "none"));
    for (String setting : settings) {
      String[] nameAndValue = setting.split("=", 2);
      properties.put(
          (setting.startsWith("slidegate.") ? "" : "slidegate.policies.p.") + nameAndValue[0],
          nameAndValue[1]);
    }
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(new MapPropertySource("settings", properties));
    if (time != null) {
      context.getBeanFactory().registerSingleton("time", time);
    }
    context.register(SlidegateAutoConfiguration.class);
    context.refresh();
    context.getBean(MeterBinder.class).bindTo(meters);
    limiter = context.getBean(WindowRegistry.class).limiter("p");
  }

  @Override
  public void close() {
    context.close();
  }
}
