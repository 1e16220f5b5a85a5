package dev.slidegate.internal.graphql;

import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.Delivery;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.http.SessionExchange;
import io.micrometer.context.ContextRegistry;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.graphql.server.WebGraphQlInterceptor;
import org.springframework.graphql.server.WebGraphQlRequest;
import org.springframework.graphql.server.WebGraphQlResponse;
import org.springframework.graphql.server.WebSocketGraphQlRequest;
import reactor.core.publisher.Mono;

/**
 * Carries a request to its fields, which are fetched on any thread. Spring GraphQL restores the
 * thread locals that Micrometer's registry knows around each of them, and around batch loaders.
 */
public final class GraphQlRequests implements WebGraphQlInterceptor, AutoCloseable {
  /** The registry is the whole JVM's, and may serve several applications. */
  private final String key = GraphQlRequests.class.getName() + "." + UUID.randomUUID();

  private final CurrentExchange exchanges;
  private final RemoteCalls remote;

  public GraphQlRequests(CurrentExchange exchanges, RemoteCalls remote) {
    this.exchanges = exchanges;
    this.remote = remote;
    ContextRegistry.getInstance()
        .registerThreadLocalAccessor(
            key, this::carried, exchanges::bind, () -> exchanges.bind(null));
  }

  /** A delivery belongs to its container's thread. */
  private @Nullable Exchange carried() {
    return exchanges.bound() instanceof Delivery ? null : exchanges.bound();
  }

  @Override
  public Mono<WebGraphQlResponse> intercept(WebGraphQlRequest request, Chain chain) {
    return exchangeOf(request)
        .doOnNext(
            exchange ->
                request.configureExecutionInput(
                    (input, builder) -> {
                      input.getGraphQLContext().put(key, exchange);
                      return input;
                    }))
        .then(Mono.defer(() -> chain.next(request)));
  }

  private Mono<Exchange> exchangeOf(WebGraphQlRequest request) {
    if (request instanceof WebSocketGraphQlRequest socket) {
      RemoteCalls.Client client =
          remote.client(
              socket.getSessionInfo().getRemoteAddress(), request.getHeaders()::getValuesAsList);
      return socket
          .getSessionInfo()
          .getPrincipal()
          .singleOptional()
          .map(
              user ->
                  new SessionExchange(
                      request, client, user.orElse(null), request.getHeaders()::getFirst));
    }
    Exchange current = exchanges.current();
    return current != null
        ? Mono.just(current)
        : Mono.deferContextual(
            context -> context.<Mono<Exchange>>getOrEmpty(Exchange.class).orElse(Mono.empty()));
  }

  @Override
  public void close() {
    ContextRegistry.getInstance().removeThreadLocalAccessor(key);
  }
}
