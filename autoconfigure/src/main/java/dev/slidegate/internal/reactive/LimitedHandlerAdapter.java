package dev.slidegate.internal.reactive;

import java.util.List;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands ahead of WebFlux's own adapter for handler methods. It answers the refusals that a
 * handler's result carries before any catch-all can, and sends annotated handlers of plain values
 * to a worker.
 */
public final class LimitedHandlerAdapter
    implements HandlerAdapter, DispatchExceptionHandler, Ordered, SmartInitializingSingleton {
  private final ReactiveRefusalWriter refusals;
  private final PlainHandlers plainHandlers;
  private final SingletonSupplier<List<HandlerAdapter>> others;

  public LimitedHandlerAdapter(
      ReactiveRefusalWriter refusals, PlainHandlers plainHandlers, ApplicationContext context) {
    this.refusals = refusals;
    this.plainHandlers = plainHandlers;
    this.others =
        SingletonSupplier.of(
            () ->
                context
                    .getBeanProvider(HandlerAdapter.class)
                    .orderedStream()
                    .filter(adapter -> !(adapter instanceof LimitedHandlerAdapter))
                    .toList());
  }

  @Override
  public void afterSingletonsInstantiated() {
    others.obtain();
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public boolean supports(Object handler) {
    return handler instanceof HandlerMethod;
  }

  @Override
  public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
    HandlerMethod method = (HandlerMethod) handler;
    Mono<HandlerResult> result =
        plainHandlers.covers(method)
            ? plainHandlers.handle(exchange, method)
            : next(handler).handle(exchange, handler);
    return result.map(this::answeringRefusals);
  }

  private HandlerAdapter next(Object handler) {
    for (HandlerAdapter adapter : others.obtain()) {
      if (adapter.supports(handler)) {
        return adapter;
      }
    }
    throw new IllegalStateException("No HandlerAdapter: " + handler);
  }

  private HandlerResult answeringRefusals(HandlerResult result) {
    DispatchExceptionHandler own = result.getExceptionHandler();
    return result.setExceptionHandler(
        (exchange, thrown) -> {
          Mono<Void> answer = refusals.answerForHandler(thrown, exchange);
          if (answer != null) {
            return answer.then(Mono.empty());
          }
          return own != null ? own.handleError(exchange, thrown) : Mono.error(thrown);
        });
  }

  /** For errors that come without a result, as those of a functional route do. */
  @Override
  public Mono<HandlerResult> handleError(ServerWebExchange exchange, Throwable thrown) {
    Mono<Void> answer = refusals.answerForHandler(thrown, exchange);
    return answer != null ? answer.then(Mono.empty()) : Mono.error(thrown);
  }
}
