package dev.slidegate.internal.reactive;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.ErrorPages;
import dev.slidegate.internal.http.Refusal;
import dev.slidegate.internal.http.RefusalPage;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.result.view.ViewResolver;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Answers a refusal, and Slidegate's other errors, the same way wherever they come from. */
public final class ReactiveRefusalWriter implements SmartInitializingSingleton {
  final ReactiveExchanges exchanges;
  private final ErrorPages pages;
  private final SingletonSupplier<Application> application;

  /**
   * The parts of the application that shape an answer. They do not exist yet when filters are made.
   */
  private record Application(
      SkippedWebFilters skipped,
      OwnReactiveHandlers handlers,
      List<HandlerMapping> mappings,
      List<ViewResolver> views) {}

  public ReactiveRefusalWriter(ReactiveExchanges exchanges, ApplicationContext context) {
    this.exchanges = exchanges;
    this.pages = new ErrorPages(context);
    this.application =
        SingletonSupplier.of(
            () ->
                new Application(
                    new SkippedWebFilters(context),
                    new OwnReactiveHandlers(context, exchanges.handlers()),
                    context.getBeanProvider(HandlerMapping.class).orderedStream().toList(),
                    context.getBeanProvider(ViewResolver.class).orderedStream().toList()));
  }

  /**
   * Looks at the application's beans now, since that may load classes, and an event loop must not.
   */
  @Override
  public void afterSingletonsInstantiated() {
    application.obtain();
  }

  /**
   * Answers in a filter, where neither CORS nor exception handlers have run, or passes the error
   * on.
   */
  Mono<Void> answerInFilter(Throwable thrown, ServerWebExchange exchange) {
    Refusal refusal = exchanges.http.refusals().of(thrown);
    if (refusal == null || exchange.getResponse().isCommitted()) {
      return Mono.error(thrown);
    }
    Application parts = application.obtain();
    boolean crossOrigin = exchange.getRequest().getHeaders().getOrigin() != null;
    // A mapping that finds the handler also sets its CORS headers.
    Mono<Object> handler =
        crossOrigin || parts.handlers.methods.anyForRefusals()
            ? Flux.fromIterable(parts.mappings)
                .concatMap(mapping -> mapping.getHandler(exchange))
                .next()
                .onErrorComplete()
            : Mono.empty();
    return parts
        .skipped
        .apply(exchange, crossOrigin)
        .then(handler)
        .then(Mono.defer(() -> answer(refusal, exchange)));
  }

  /** Answers for a handler. Null if the error is not Slidegate's to answer. */
  @Nullable Mono<Void> answerForHandler(Throwable thrown, ServerWebExchange exchange) {
    ReactiveExchange.requestOf(exchange).exception = thrown;
    Refusal refusal =
        exchanges
            .http
            .refusals()
            .of(
                thrown,
                wrapper ->
                    ownHandlers().methods.answer(OwnReactiveHandlers.handlerOf(exchange), wrapper));
    return refusal == null || exchange.getResponse().isCommitted()
        ? null
        : Mono.defer(() -> answer(refusal, exchange));
  }

  OwnReactiveHandlers ownHandlers() {
    return application.obtain().handlers;
  }

  private Mono<Void> answer(Refusal refusal, ServerWebExchange exchange) {
    exchange.getResponse().getHeaders().clearContentHeaders();
    exchange.getResponse().setStatusCode(HttpStatusCode.valueOf(refusal.status()));
    exchanges.withoutUser(exchange).refused(refusal);
    Mono<Void> own =
        refusal.exception() == null || !ownHandlers().methods.anyForRefusals()
            ? null
            : ownHandlers()
                .ask(exchange, refusal.cause(), RateLimitExceededException.class::equals);
    return own == null
        ? finish(refusal, exchange)
        : orElse(own, () -> finish(refusal, exchange), exchange);
  }

  /** Writes the body: a page for a browser, and JSON for all others. */
  private Mono<Void> finish(Refusal refusal, ServerWebExchange exchange) {
    if (!RefusalPage.isWanted(exchange.getRequest().getHeaders().getFirst(HttpHeaders.ACCEPT))) {
      return write(refusal.json(), MediaType.APPLICATION_PROBLEM_JSON_VALUE, exchange);
    }
    // Pages and templates are read from files.
    return Mono.defer(() -> page(refusal, exchange)).subscribeOn(Schedulers.boundedElastic());
  }

  private Mono<Void> page(Refusal refusal, ServerWebExchange exchange) {
    ErrorPages.Page page = pages.of(refusal.status());
    Supplier<Mono<Void>> fixed =
        () ->
            write(
                page.content() != null ? page.content() : RefusalPage.plain(refusal),
                RefusalPage.CONTENT_TYPE,
                exchange);
    String name = page.view();
    if (name == null) {
      return fixed.get();
    }
    Locale locale = LocaleContextHolder.getLocale(exchange.getLocaleContext());
    Map<String, Object> model = RefusalPage.model(refusal, exchange.getRequest().getPath().value());
    Mono<Void> rendered =
        Flux.fromIterable(application.obtain().views)
            .concatMap(resolver -> resolver.resolveViewName(name, locale))
            .next()
            .single()
            .flatMap(
                view -> view.render(model, MediaType.valueOf(RefusalPage.CONTENT_TYPE), exchange));
    return orElse(rendered, fixed, exchange);
  }

  /** A view of the application's that fails must not make a 500 of a refusal. */
  private Mono<Void> orElse(
      Mono<Void> own, Supplier<Mono<Void>> otherwise, ServerWebExchange exchange) {
    return own.onErrorResume(
        failure -> !exchange.getResponse().isCommitted(),
        failure -> {
          pages.failed(failure);
          return otherwise.get();
        });
  }

  private static Mono<Void> write(byte[] body, String contentType, ServerWebExchange exchange) {
    ServerHttpResponse response = exchange.getResponse();
    response.getHeaders().set(HttpHeaders.CONTENT_TYPE, contentType);
    response.getHeaders().setContentLength(body.length);
    return response.writeWith(Mono.fromSupplier(() -> response.bufferFactory().wrap(body)));
  }
}
