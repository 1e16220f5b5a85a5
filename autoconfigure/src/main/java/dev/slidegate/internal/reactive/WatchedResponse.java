package dev.slidegate.internal.reactive;

import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;

/**
 * Notices a client that leaves in the middle of a stream. Netty may then cancel the body, and yet
 * report that the response is complete.
 */
final class WatchedResponse extends ServerHttpResponseDecorator {
  private final ReactiveRequest request;

  private WatchedResponse(ServerWebExchange exchange) {
    super(exchange.getResponse());
    this.request = ReactiveExchange.requestOf(exchange);
  }

  static ServerWebExchange in(ServerWebExchange exchange) {
    return exchange.mutate().response(new WatchedResponse(exchange)).build();
  }

  @Override
  public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
    return super.writeWith(body instanceof Mono ? body : watched(body));
  }

  @Override
  public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
    return super.writeAndFlushWith(watched(body));
  }

  /** A writer may also cancel a body that it has received in full. */
  private <T> Flux<T> watched(Publisher<T> body) {
    return Flux.from(body)
        .doFinally(
            signal -> {
              if (signal == SignalType.CANCEL) {
                request.clientLeft();
              }
            });
  }
}
