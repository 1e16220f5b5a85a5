package dev.slidegate.internal.client;

import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.http.RequestState;
import java.net.URI;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Paces the requests that Spring Cloud Gateway sends to its backends. It stands behind a route's
 * own filters, so it sees the final URL and headers, and each attempt of one that retries.
 */
public final class GatewayLimits implements GlobalFilter, Ordered {
  private static final String ATTEMPTS = Attempts.class.getName();

  private final OutboundLimits limits;

  public GatewayLimits(OutboundLimits limits) {
    this.limits = limits;
  }

  /** Just ahead of the filters that send, of which the one for WebSockets is the first. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 2;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    RequestState state = exchange.getAttribute(RequestState.ATTRIBUTE);
    URI url = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
    if (state == null || url == null || ServerWebExchangeUtils.isAlreadyRouted(exchange)) {
      return chain.filter(exchange);
    }
    BackendResponse response = new BackendResponse(exchange);
    state.showResponse(response);
    if (limits.isEmpty()) {
      return chain.filter(exchange);
    }
    Attempts attempts =
        (Attempts) exchange.getAttributes().computeIfAbsent(ATTEMPTS, name -> new Attempts());
    attempts.end();
    OutboundCall call = limits.prepare(names(exchange, url));
    return call == null
        ? chain.filter(exchange)
        : LimitingFilter.send(
                call,
                () -> chain.filter(exchange).thenReturn(response),
                (admission, answer) -> {
                  HttpStatusCode sent = answer.getStatusCode();
                  int status = sent == null ? 200 : sent.value();
                  call.answered(admission, answer, status, answer.backendHeaders());
                  if (admission.isOpen()) {
                    attempts.add(() -> admission.end(HttpExchange.ending(status, null, false)));
                    state.onClose(ending -> attempts.end());
                  }
                  return answer;
                })
            .then();
  }

  /** The host that is called and, behind a load balancer, also the service that the route names. */
  private static OutgoingExchange[] names(ServerWebExchange exchange, URI url) {
    ServerHttpRequest request = exchange.getRequest();
    Route route = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
    Stream<URI> urls =
        route != null
                && "lb".equals(route.getUri().getScheme())
                && route.getUri().getRawAuthority() != null
            ? Stream.of(
                url,
                URI.create(
                    "http://"
                        + route.getUri().getRawAuthority()
                        + url.getRawPath()
                        + "?"
                        + Objects.toString(url.getRawQuery(), "")))
            : Stream.of(url);
    return urls.map(
            each ->
                new OutgoingExchange(
                    request, request.getMethod(), each, request.getHeaders(), null))
        .toArray(OutgoingExchange[]::new);
  }
}
