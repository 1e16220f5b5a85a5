package dev.slidegate.internal.client;

import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/** Hides Spring Cloud Gateway from test applications that have no route. */
public final class NoGatewayUnlessSet implements AutoConfigurationImportFilter, EnvironmentAware {
  private boolean hasRoute;

  @Override
  public void setEnvironment(Environment environment) {
    hasRoute = environment.containsProperty("spring.cloud.gateway.server.webflux.routes[0].id");
  }

  @Override
  public boolean[] match(String[] classes, AutoConfigurationMetadata metadata) {
    boolean[] kept = new boolean[classes.length];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = hasRoute || classes[i] == null || !classes[i].contains(".cloud.gateway.");
    }
    return kept;
  }
}
