package dev.slidegate.internal.reactive;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.admission.ShutdownException;
import dev.slidegate.internal.http.BusyException;
import dev.slidegate.internal.rule.InvalidCostException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Takes a refusal that a handler throws before it has returned anything. WebFlux gives that
 * straight to the exception handlers, so only an advice can stand ahead of the application's
 * catch-all.
 */
@ControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class RefusalAdvice {
  private final ReactiveRefusalWriter refusals;

  public RefusalAdvice(ReactiveRefusalWriter refusals) {
    this.refusals = refusals;
  }

  /** Spring also sends here what the application has wrapped in order to answer it itself. */
  @ExceptionHandler({
    RateLimitExceededException.class,
    InvalidCostException.class,
    ShutdownException.class,
    BusyException.class
  })
  Mono<Void> answer(Throwable thrown, ServerWebExchange exchange) {
    Mono<Void> answer = refusals.answerForHandler(thrown, exchange);
    if (answer == null && !exchange.getResponse().isCommitted()) {
      answer = refusals.ownHandlers().ask(exchange, thrown, type -> type.isInstance(thrown));
    }
    return answer != null ? answer : Mono.error(thrown);
  }
}
