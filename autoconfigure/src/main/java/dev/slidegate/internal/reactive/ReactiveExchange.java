package dev.slidegate.internal.reactive;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.http.IncomingExchange;
import dev.slidegate.internal.http.MappedHandler;
import dev.slidegate.internal.http.Peer;
import dev.slidegate.internal.http.route.PathSpelling;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** A WebFlux request as rules see it. Its user comes asynchronously, and so is found beforehand. */
final class ReactiveExchange extends IncomingExchange {
  private static final String MAPPING = HandlerMapping.class.getName() + ".";

  final ServerWebExchange exchange;

  /** Told when an annotation admits the request's handler, which runs once this has returned. */
  volatile @Nullable Consumer<Admission> beforeHandler;

  private final @Nullable Principal principal;
  private final ReactiveExchanges shared;

  ReactiveExchange(
      ServerWebExchange exchange, @Nullable Principal principal, ReactiveExchanges shared) {
    super(requestOf(exchange).state, shared.http);
    this.exchange = exchange;
    this.principal = principal;
    this.shared = shared;
  }

  static ReactiveRequest requestOf(ServerWebExchange exchange) {
    return exchange.getRequiredAttribute(ReactiveRequest.ATTRIBUTE);
  }

  @Override
  public void report(Admission admission) {
    Consumer<Admission> listener = beforeHandler;
    if (listener != null && admission.allowed()) {
      listener.accept(admission);
    }
    super.report(admission);
  }

  @Override
  public Object request() {
    return exchange.getRequest();
  }

  @Override
  public Object response() {
    return Objects.requireNonNullElse(state().shownResponse(), exchange.getResponse());
  }

  @Override
  public @Nullable Principal principal() {
    return principal;
  }

  @Override
  public String method() {
    return exchange.getRequest().getMethod().name();
  }

  @Override
  public @Nullable String header(String name) {
    return exchange.getRequest().getHeaders().getFirst(name);
  }

  @Override
  protected @Nullable String rawParam(String name) {
    return exchange.getRequest().getQueryParams().getFirst(name);
  }

  @Override
  protected @Nullable MappedHandler findHandler() {
    return shared.findHandler(exchange);
  }

  @Override
  protected List<PathSpelling> spellings() {
    return PathSpelling.of(exchange.getRequest().getPath().pathWithinApplication());
  }

  @Override
  protected Peer peer() {
    return requestOf(exchange);
  }

  @Override
  protected @Nullable Object mappingAttribute(String name) {
    return exchange.getAttribute(MAPPING + name);
  }

  @Override
  protected void setHeader(String name, String value) {
    if (!exchange.getResponse().isCommitted()) {
      exchange.getResponse().getHeaders().set(name, value);
    }
  }

  /** CORS code further on may set a list of its own, so this waits until the headers leave. */
  @Override
  protected void expose(String names) {
    ServerHttpResponse response = exchange.getResponse();
    response.beforeCommit(
        () ->
            Mono.fromRunnable(
                () -> {
                  if (!String.join(", ", response.getHeaders().getAccessControlExposeHeaders())
                      .contains(names)) {
                    response.getHeaders().add(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, names);
                  }
                }));
  }
}
