package dev.slidegate.internal.actuate.web;

import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Applies {@link EndpointRequests} on WebFlux, after Spring Security. */
public final class ReactiveEndpointFilter implements WebFilter {
  private static final String CSRF_ATTRIBUTE =
      "org.springframework.security.web.server.csrf.CsrfToken";

  private final EndpointRequests requests;

  public ReactiveEndpointFilter(EndpointRequests requests) {
    this.requests = requests;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    ServerHttpRequest request = exchange.getRequest();
    ServerHttpResponse response = exchange.getResponse();
    PathContainer path = request.getPath().pathWithinApplication();
    if (!requests.include(path)) {
      return chain.filter(exchange);
    }
    String redirect = requests.redirect(request.getMethod().name(), path);
    if (redirect != null) {
      response.setStatusCode(HttpStatus.FOUND);
      response.getHeaders().set(HttpHeaders.LOCATION, redirect);
      return response.setComplete();
    }
    if (request.getHeaders().getContentLength() > EndpointRequests.MAX_BODY_BYTES) {
      return reject(response, EndpointRequests.TOO_LARGE);
    }
    // WebFlux reads "?key" as null, where a servlet reads it as blank.
    if (EndpointRequests.hasNullKey(request.getQueryParams().toSingleValueMap())) {
      return reject(response, EndpointRequests.NULL_KEY);
    }
    if (request.getQueryParams().containsKey("window")
        && request.getQueryParams().getFirst("window") == null) {
      return reject(response, EndpointRequests.NULL_WINDOW);
    }
    return DataBufferUtils.join(request.getBody(), EndpointRequests.MAX_BODY_BYTES)
        .map(ReactiveEndpointFilter::drain)
        .defaultIfEmpty(new byte[0])
        .flatMap(body -> proceed(exchange, chain, body))
        .onErrorResume(
            DataBufferLimitException.class, e -> reject(response, EndpointRequests.TOO_LARGE));
  }

  private static byte[] drain(DataBuffer buffer) {
    byte[] bytes = new byte[buffer.readableByteCount()];
    DataBufferUtils.release(buffer.read(bytes));
    return bytes;
  }

  private static Mono<Void> proceed(ServerWebExchange exchange, WebFilterChain chain, byte[] body) {
    ServerHttpResponse response = exchange.getResponse();
    EndpointRequests.Rejection rejection = EndpointRequests.check(body);
    if (rejection != null) {
      return reject(response, rejection);
    }
    ServerHttpRequest read =
        new ServerHttpRequestDecorator(exchange.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            return body.length == 0 ? Flux.empty() : Flux.just(response.bufferFactory().wrap(body));
          }
        };
    return offerCsrfToken(exchange)
        .then(
            Mono.defer(
                () ->
                    chain.filter(
                        exchange.mutate().request(read).response(offLoop(response)).build())));
  }

  /** An export reads its store as the client takes it, which no event loop may wait for. */
  private static ServerHttpResponse offLoop(ServerHttpResponse response) {
    return new ServerHttpResponseDecorator(response) {
      @Override
      public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
        return super.writeWith(
            body instanceof Mono ? body : Flux.from(body).subscribeOn(Schedulers.boundedElastic()));
      }
    };
  }

  private static Mono<?> offerCsrfToken(ServerWebExchange exchange) {
    Mono<?> token = exchange.getAttribute(CSRF_ATTRIBUTE);
    if (token == null
        || exchange.getRequest().getHeaders().getFirst(EndpointRequests.CSRF_HEADER) == null) {
      return Mono.empty();
    }
    return token.doOnNext(
        made ->
            exchange
                .getResponse()
                .getHeaders()
                .set(EndpointRequests.CSRF_HEADER, Csrf.header(made)));
  }

  private static Mono<Void> reject(
      ServerHttpResponse response, EndpointRequests.Rejection rejection) {
    response.setStatusCode(HttpStatusCode.valueOf(rejection.status()));
    response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
    return response.writeWith(Mono.just(response.bufferFactory().wrap(rejection.json())));
  }

  /** Loaded only where Spring Security has left a token. */
  private static final class Csrf {
    static String header(Object made) {
      CsrfToken token = (CsrfToken) made;
      return token.getHeaderName() + " " + token.getToken();
    }
  }
}
