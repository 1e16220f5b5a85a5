package dev.slidegate.internal.reactive;

import dev.slidegate.internal.call.CurrentUser;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.MappedHandler;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Makes the exchange of a WebFlux request, and hands it to annotated methods. */
public final class ReactiveExchanges implements Exchange.Finder {
  final HttpSupport http;
  private final SingletonSupplier<List<RequestMappingHandlerMapping>> mappings;

  /** Set only while a handler that returns a plain value runs. */
  @SuppressWarnings("ThreadLocalUsage") // One for each application, and always removed.
  final ThreadLocal<Exchange> onThread = new ThreadLocal<>();

  public ReactiveExchanges(HttpSupport http, ApplicationContext context) {
    this.http = http;
    this.mappings =
        SingletonSupplier.of(
            () ->
                context
                    .getBeanProvider(RequestMappingHandlerMapping.class)
                    .orderedStream()
                    .toList());
  }

  @Override
  public @Nullable Exchange current() {
    return onThread.get();
  }

  @Override
  public boolean usesReactorContext() {
    return true;
  }

  ReactiveExchange withoutUser(ServerWebExchange exchange) {
    return new ReactiveExchange(exchange, null, this);
  }

  /** An application's own filter may fill the security context, and leave the exchange as it is. */
  Mono<ReactiveExchange> withUser(ServerWebExchange exchange) {
    return Mono.<Principal>defer(exchange::getPrincipal)
        .mapNotNull(CurrentUser::signedIn)
        .switchIfEmpty(
            CurrentUser.SUPPORTED
                ? Security.user().mapNotNull(CurrentUser::signedIn)
                : Mono.empty())
        .singleOptional()
        .map(user -> new ReactiveExchange(exchange, user.orElse(null), this));
  }

  Stream<HandlerMethod> handlers() {
    return mappings.obtain().stream()
        .flatMap(mapping -> mapping.getHandlerMethods().values().stream());
  }

  /** Annotated handlers are looked up in memory, so the answer is there at once. */
  @Nullable MappedHandler findHandler(ServerWebExchange exchange) {
    for (RequestMappingHandlerMapping mapping : mappings.obtain()) {
      HandlerMethod method =
          mapping.getHandlerInternal(exchange).onErrorComplete().toFuture().getNow(null);
      if (method != null) {
        return new MappedHandler(
            method,
            exchange.getAttributeOrDefault(
                HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE, Map.of()));
      }
    }
    return null;
  }

  /** Loaded only if Spring Security is there. */
  private static final class Security {
    static Mono<Principal> user() {
      return ReactiveSecurityContextHolder.getContext()
          .mapNotNull(SecurityContext::getAuthentication);
    }
  }
}
