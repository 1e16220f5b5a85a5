package dev.slidegate.internal.client;

import java.util.List;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.http.client.HttpClientResponse;

/**
 * A gateway's response as expressions see it. It still has the headers of the backend's that the
 * route removed, as one does with a header that tells a cost.
 */
final class BackendResponse extends ServerHttpResponseDecorator {
  private final ServerWebExchange exchange;

  BackendResponse(ServerWebExchange exchange) {
    super(exchange.getResponse());
    this.exchange = exchange;
  }

  @Override
  public HttpHeaders getHeaders() {
    HttpHeaders headers = backendHeaders();
    super.getHeaders().forEach((name, lines) -> headers.put(name, List.copyOf(lines)));
    return headers;
  }

  /** Without the gateway's own, among which Slidegate's would ask for a pause. */
  HttpHeaders backendHeaders() {
    HttpHeaders headers = new HttpHeaders();
    if (exchange.getAttributes().get(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR)
        instanceof HttpClientResponse backend) {
      backend.responseHeaders().forEach(header -> headers.add(header.getKey(), header.getValue()));
    }
    return headers;
  }
}
