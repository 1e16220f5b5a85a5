package dev.slidegate.internal.http;

import dev.slidegate.Decision;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.route.PathSpelling;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.method.HandlerMethod;

/** A request that this application serves. A web stack supplies the few parts that are its own. */
public abstract class IncomingExchange implements Exchange {
  private final RequestState state;
  private final HttpSupport http;

  protected IncomingExchange(RequestState state, HttpSupport http) {
    this.state = state;
    this.http = http;
  }

  /** The raw spelling of the path, and last the tidied one. */
  protected abstract List<PathSpelling> spellings();

  protected abstract Peer peer();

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

  /** Takes on the filter's admission, which then ends with the request. */
  public final void admitted(Admission admission) {
    if (admission.isOpen()) {
      state.onEnd(admission::end);
    }
    report(admission);
  }

  @Override
  public final void report(Admission admission) {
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
      expose(http.headers.names());
    }
  }

  @Override
  public final boolean onEnd(Consumer<Ending> listener) {
    return state.onEnd(listener);
  }

  /** Sets a refusal's headers, which an application's own handler keeps or replaces. */
  public final void refused(Throwable cause) {
    state.noteRefusal();
    setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    if (cause instanceof RateLimitExceededException refusal) {
      Decision decision = refusal.decision();
      if (decision instanceof Admission admission) {
        report(admission);
      }
      if (decision.reason() != Reason.COST) {
        long seconds = Math.max(1, LimitHeaders.seconds(decision.retryAfter().toNanos()));
        setHeader(HttpHeaders.RETRY_AFTER, Long.toString(seconds));
      }
      exposeToPages();
    }
  }
}
