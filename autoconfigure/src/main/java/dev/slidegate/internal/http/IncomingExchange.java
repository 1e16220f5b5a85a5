package dev.slidegate.internal.http;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.http.route.PathSpelling;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.method.HandlerMethod;

/** A request that this application serves. A web stack supplies the few parts that are its own. */
public abstract class IncomingExchange implements HttpExchange {
  private static final Log LOG = LogFactory.getLog(IncomingExchange.class);

  private final RequestState state;
  private final HttpSupport http;

  protected IncomingExchange(RequestState state, HttpSupport http) {
    this.state = state;
    this.http = http;
  }

  /** The raw spelling of the path, and last the tidied one. */
  protected abstract List<PathSpelling> spellings();

  protected abstract Peer peer();

  protected abstract @Nullable String rawParam(String name);

  /** Looks for the request's handler, which costs about as much as routing it does. */
  protected abstract @Nullable MappedHandler findHandler();

  /** An attribute that Spring's HandlerMapping has set, by its simple name. */
  protected abstract @Nullable Object mappingAttribute(String name);

  protected abstract void setHeader(String name, String value);

  /** Adds these names to {@code Access-Control-Expose-Headers}, unless they are there. */
  protected abstract void expose(String names);

  public final RequestState state() {
    return state;
  }

  @Override
  public final String client() {
    return state.client(this::findClient).key();
  }

  @Override
  public final boolean isExempt() {
    return http.addresses.mayBeExempt() && state.client(this::findClient).exempt();
  }

  private ClientAddresses.Client findClient() {
    return http.addresses.of(peer());
  }

  @Override
  public final String path() {
    List<PathSpelling> spellings = spellings();
    return spellings.get(spellings.size() - 1).decoded();
  }

  @Override
  public final @Nullable String pathVariable(String name) {
    return mappingAttribute("uriTemplateVariables") instanceof Map<?, ?> variables
        ? (String) variables.get(name)
        : null;
  }

  @Override
  public final String usualPathValue(String name, String value) {
    MappedHandler handler = MappedHandler.mayBeUnusual(value) ? findHandler() : null;
    return handler == null ? value : handler.usualPathValue(name, value);
  }

  /** Trimmed as Spring Security trims a user name, so that padding buys no fresh key. */
  @Override
  public final @Nullable String param(String name) {
    String raw = rawParam(name);
    if (raw == null) {
      return null;
    }
    String value = raw.trim();
    MappedHandler handler = MappedHandler.mayBeUnusual(value) ? findHandler() : null;
    return handler == null ? value : handler.usualParam(name, value);
  }

  @Override
  public final boolean isHandledBy(Method method) {
    return mappingAttribute("bestMatchingHandler") instanceof HandlerMethod handler
        && handler.getMethod().getName().equals(method.getName())
        && AopUtils.getMostSpecificMethod(method, handler.getBeanType())
            .equals(AopUtils.getMostSpecificMethod(handler.getMethod(), handler.getBeanType()));
  }

  public final boolean isCrossOrigin() {
    return header(HttpHeaders.ORIGIN) != null;
  }

  final boolean isPreflight() {
    return method().equals("OPTIONS")
        && isCrossOrigin()
        && header(HttpHeaders.ACCESS_CONTROL_REQUEST_METHOD) != null;
  }

  /**
   * Takes on the filter's admission, which ends with the request or, if it has a place, with its
   * WebSocket.
   */
  public final void admitted(Admission admission) {
    if (admission.isOpen()) {
      if (admission.charges().stream().anyMatch(charge -> charge.limit().hasPlaces())) {
        state.onClose(admission::end);
      } else {
        state.onEnd(admission::end);
      }
    }
    report(admission);
  }

  @Override
  public void report(Admission admission) {
    state.report(admission, this::writeHeaders);
  }

  private void writeHeaders(List<Admission> admissions) {
    if (http.headers.write(admissions, this::setHeader)) {
      exposeToPages();
    }
  }

  /** Lets a page from another origin read the headers, if CORS lets it read the response at all. */
  private void exposeToPages() {
    if (isCrossOrigin()) {
      expose(headerNames());
    }
  }

  /** The names of the headers that a client may get, as a list. */
  public final String headerNames() {
    return http.headers.names();
  }

  @Override
  public final boolean onEnd(Consumer<Ending> listener) {
    return state.onEnd(listener);
  }

  /** Sets a refusal's headers, which an application's own handler keeps or replaces. */
  public final void refused(Refusal refusal) {
    if (LOG.isDebugEnabled()) {
      LOG.debug(refusal.cause().getMessage());
    }
    state.noteRefusal();
    setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    if (refusal.cause() instanceof RateLimitExceededException exception
        && exception.decision() instanceof Admission admission) {
      report(admission);
    }
    if (refusal.retryAfterSeconds() > 0) {
      setHeader(HttpHeaders.RETRY_AFTER, Long.toString(refusal.retryAfterSeconds()));
    }
    exposeToPages();
  }
}
