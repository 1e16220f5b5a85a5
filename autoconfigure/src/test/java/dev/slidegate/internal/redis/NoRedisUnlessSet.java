package dev.slidegate.internal.redis;

import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Hides Boot's Redis starter from test applications that name no server. They then start as if it
 * were absent, and neither a store nor Boot's health check can reach for the default port.
 */
public final class NoRedisUnlessSet implements AutoConfigurationImportFilter, EnvironmentAware {
  private boolean hasServer;

  @Override
  public void setEnvironment(Environment environment) {
    hasServer =
        Stream.of("port", "cluster.nodes", "sentinel.nodes")
            .anyMatch(name -> environment.containsProperty("spring.data.redis." + name));
  }

  @Override
  public boolean[] match(String[] classes, AutoConfigurationMetadata metadata) {
    boolean[] kept = new boolean[classes.length];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = hasServer || classes[i] == null || !classes[i].contains(".data.redis.");
    }
    return kept;
  }
}
