package dev.slidegate.internal.reactive;

import dev.slidegate.internal.http.CorsNames;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.header.HttpHeaderWriterWebFilter;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives a refusal the headers of the filters that its request never reached: the application's CORS
 * filters, and Spring Security's header writers.
 */
final class SkippedWebFilters {
  private static final Log LOG = LogFactory.getLog(SkippedWebFilters.class);
  private static final boolean SECURITY_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.security.web.server.SecurityWebFilterChain",
          SkippedWebFilters.class.getClassLoader());

  private final List<WebFilter> standalone = new ArrayList<>();
  private final @Nullable Security security;

  SkippedWebFilters(ApplicationContext context) {
    context
        .getBeansOfType(WebFilter.class, false, false)
        .forEach(
            (name, filter) -> {
              if (CorsNames.isCors(name, filter)) {
                standalone.add(filter);
              }
            });
    this.security = SECURITY_PRESENT ? new Security(context) : null;
  }

  Mono<Void> apply(ServerWebExchange exchange, boolean crossOrigin) {
    Flux<WebFilter> secured =
        security == null ? Flux.empty() : security.filters(exchange, crossOrigin);
    return secured
        .concatWith(crossOrigin ? Flux.fromIterable(standalone) : Flux.empty())
        .concatMap(filter -> filter.filter(exchange, unused -> Mono.empty()))
        .doOnError(
            failure -> LOG.debug("A refusal goes without the headers of some filter", failure))
        .onErrorComplete()
        .then();
  }

  /** Loaded only if Spring Security is there. */
  private static final class Security {
    private final List<SecurityWebFilterChain> chains;

    Security(ApplicationContext context) {
      this.chains = context.getBeanProvider(SecurityWebFilterChain.class).orderedStream().toList();
    }

    Flux<WebFilter> filters(ServerWebExchange exchange, boolean crossOrigin) {
      return Flux.fromIterable(chains)
          .filterWhen(chain -> chain.matches(exchange))
          .next()
          .flatMapMany(SecurityWebFilterChain::getWebFilters)
          .filter(
              filter ->
                  filter instanceof HttpHeaderWriterWebFilter
                      || (crossOrigin && CorsNames.isCors("", filter)));
    }
  }
}
