package dev.slidegate.internal.servlet;

import dev.slidegate.internal.http.ApiVersions;
import dev.slidegate.internal.http.IncomingExchange;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.web.accept.ApiVersionStrategy;

/** Spring MVC's API versions. Only Spring Framework 7 loads this class. */
public final class MvcApiVersions implements ApiVersions {
  private final ApiVersionStrategy strategy;

  private MvcApiVersions(ApiVersionStrategy strategy) {
    this.strategy = strategy;
  }

  /** Null in an application without versions. */
  public static @Nullable ApiVersions find(BeanFactory beans) {
    ApiVersionStrategy strategy = beans.getBeanProvider(ApiVersionStrategy.class).getIfUnique();
    return strategy == null ? null : new MvcApiVersions(strategy);
  }

  @Override
  public @Nullable String requested(IncomingExchange exchange) {
    HttpServletRequest request = (HttpServletRequest) exchange.request();
    return RequestPaths.<@Nullable String>whileParsed(
        request, path -> strategy.resolveVersion(request));
  }

  @Override
  public Object parse(String text) {
    return strategy.parseVersion(text);
  }
}
