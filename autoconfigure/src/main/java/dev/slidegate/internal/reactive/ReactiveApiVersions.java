package dev.slidegate.internal.reactive;

import dev.slidegate.internal.http.ApiVersions;
import dev.slidegate.internal.http.IncomingExchange;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.web.reactive.accept.ApiVersionStrategy;

/** WebFlux's API versions. Only Spring Framework 7 loads this class. */
public final class ReactiveApiVersions implements ApiVersions {
  private final ApiVersionStrategy strategy;

  private ReactiveApiVersions(ApiVersionStrategy strategy) {
    this.strategy = strategy;
  }

  /** Null in an application without versions. */
  public static @Nullable ApiVersions find(BeanFactory beans) {
    ApiVersionStrategy strategy = beans.getBeanProvider(ApiVersionStrategy.class).getIfUnique();
    return strategy == null ? null : new ReactiveApiVersions(strategy);
  }

  /** A version in the path is known at once. */
  @Override
  public @Nullable String requested(IncomingExchange exchange) {
    return strategy
        .resolveApiVersion(((ReactiveExchange) exchange).exchange)
        .toFuture()
        .getNow(null);
  }

  @Override
  public Object parse(String text) {
    return strategy.parseVersion(text);
  }
}
