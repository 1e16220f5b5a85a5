package dev.slidegate.support;

import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Hides springdoc from the test applications, and Spring Cloud Gateway from those with no route.
 */
public final class UnusedLibraries implements AutoConfigurationImportFilter, EnvironmentAware {
  private boolean hasRoute;

  @Override
  public void setEnvironment(Environment environment) {
    hasRoute = environment.containsProperty("spring.cloud.gateway.server.webflux.routes[0].id");
  }

  @Override
  public boolean[] match(String[] classes, AutoConfigurationMetadata metadata) {
    boolean[] kept = new boolean[classes.length];
    for (int i = 0; i < kept.length; i++) {
      kept[i] =
          classes[i] == null
              || (!classes[i].startsWith("org.springdoc.")
                  && (hasRoute || !classes[i].contains(".cloud.gateway.")));
    }
    return kept;
  }
}
