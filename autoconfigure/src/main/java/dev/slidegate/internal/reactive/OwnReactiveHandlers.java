package dev.slidegate.internal.reactive;

import dev.slidegate.internal.http.ExceptionHandlers;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.http.MediaType;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.reactive.accept.HeaderContentTypeResolver;
import org.springframework.web.reactive.accept.RequestedContentTypeResolver;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.InvocableHandlerMethod;
import org.springframework.web.reactive.result.method.annotation.ContinuationHandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.CookieValueMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ModelMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.PrincipalMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestAttributeMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestHeaderMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestParamMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ServerWebExchangeMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.WebSessionMethodArgumentResolver;
import org.springframework.web.server.NotAcceptableStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Calls an {@code @ExceptionHandler} of the application's, and writes what it returns. */
final class OwnReactiveHandlers {
  final ExceptionHandlers methods;
  private final List<HandlerMethodArgumentResolver> arguments;
  private final List<HandlerResultHandler> results;
  private final RequestedContentTypeResolver contentTypes;

  OwnReactiveHandlers(ApplicationContext context, Stream<HandlerMethod> handlers) {
    ReactiveAdapterRegistry adapters = ReactiveAdapterRegistry.getSharedInstance();
    this.methods =
        new ExceptionHandlers(context, handlers, advice -> advice != RefusalAdvice.class);
    this.arguments =
        List.of(
            new RequestParamMethodArgumentResolver(null, adapters, false),
            new RequestHeaderMethodArgumentResolver(null, adapters),
            new CookieValueMethodArgumentResolver(null, adapters),
            new RequestAttributeMethodArgumentResolver(null, adapters),
            new ModelMethodArgumentResolver(adapters),
            new ServerWebExchangeMethodArgumentResolver(adapters),
            new PrincipalMethodArgumentResolver(adapters),
            new WebSessionMethodArgumentResolver(adapters),
            new ContinuationHandlerMethodArgumentResolver());
    this.results = context.getBeanProvider(HandlerResultHandler.class).orderedStream().toList();
    this.contentTypes =
        context
            .getBeanProvider(RequestedContentTypeResolver.class)
            .getIfUnique(HeaderContentTypeResolver::new);
  }

  static @Nullable HandlerMethod handlerOf(ServerWebExchange exchange) {
    return exchange.getAttributes().get(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE)
            instanceof HandlerMethod handler
        ? handler.createWithResolvedBean()
        : null;
  }

  /**
   * Null if the application has no method for the exception among those that name a fitting type.
   */
  @Nullable Mono<Void> ask(
      ServerWebExchange exchange, Throwable thrown, Predicate<Class<?>> named) {
    HandlerMethod handler = handlerOf(exchange);
    ExceptionHandlers.Choice choice = methods.find(handler, thrown, accepted(exchange), named);
    if (choice == null) {
      return null;
    }
    // The media types of the handler that was refused must not bind the one that answers.
    exchange.getAttributes().remove(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE);
    if (!choice.produces().isEmpty()) {
      exchange
          .getAttributes()
          .put(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE, choice.produces());
    }
    InvocableHandlerMethod method = new InvocableHandlerMethod(choice.bean(), choice.method());
    method.setArgumentResolvers(arguments);
    Object[] provided =
        Stream.of(thrown, thrown.getCause(), handler).filter(Objects::nonNull).toArray();
    return Mono.defer(() -> method.invoke(exchange, new BindingContext(), provided))
        .flatMap(result -> write(exchange, result));
  }

  private Mono<Void> write(ServerWebExchange exchange, HandlerResult result) {
    return results.stream()
        .filter(handler -> handler.supports(result))
        .findFirst()
        .orElseThrow()
        .handleResult(exchange, result);
  }

  private List<MediaType> accepted(ServerWebExchange exchange) {
    try {
      return contentTypes.resolveMediaTypes(exchange);
    } catch (NotAcceptableStatusException malformed) {
      return List.of(MediaType.ALL);
    }
  }
}
