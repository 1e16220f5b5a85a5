package dev.slidegate.internal.reactive;

import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.http.HttpSettings;
import dev.slidegate.internal.http.RequestState;
import java.util.function.Supplier;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;

/**
 * Ends a request's calls when its response does. It stands around all of WebFlux, since only
 * outside the exception handlers is the status known, and only ahead of them all is the peer
 * untouched.
 */
public final class RequestEnds implements HttpHandlerDecoratorFactory {
  private final String clientIpHeader;

  public RequestEnds(HttpSettings settings) {
    this.clientIpHeader = settings.clientIpHeader();
  }

  @Override
  public HttpHandler apply(HttpHandler handler) {
    return (request, response) ->
        around(request, response, Mono.defer(() -> handler.handle(request, response)));
  }

  /** Runs work for an exchange, and stands around it if nothing does yet, as in a bare test. */
  Mono<Void> within(ServerWebExchange exchange, Supplier<Mono<Void>> work) {
    return Mono.deferContextual(
        context -> {
          ReactiveRequest own = context.getOrDefault(ReactiveRequest.class, null);
          if (own == null) {
            return around(exchange.getRequest(), exchange.getResponse(), within(exchange, work));
          }
          exchange.getAttributes().put(ReactiveRequest.ATTRIBUTE, own);
          exchange.getAttributes().put(RequestState.ATTRIBUTE, own.state);
          return work.get();
        });
  }

  private Mono<Void> around(
      ServerHttpRequest request, ServerHttpResponse response, Mono<Void> work) {
    ReactiveRequest own = new ReactiveRequest(request, clientIpHeader);
    own.state.enterFilter(null);
    return work.doFinally(signal -> end(own, response, signal)).contextWrite(own::addTo);
  }

  private static void end(ReactiveRequest own, ServerHttpResponse response, SignalType signal) {
    HttpStatusCode set = response.getStatusCode();
    Integer status = set == null ? 200 : set.value();
    if (signal == SignalType.CANCEL) {
      own.clientLeft();
    }
    if (signal != SignalType.ON_COMPLETE && !response.isCommitted()) {
      status = signal == SignalType.ON_ERROR ? Integer.valueOf(500) : null;
    }
    own.noteWebSocket();
    Throwable exception = own.exception;
    own.state.end(status, exception == null ? null : Ending.unwrap(exception));
  }
}
