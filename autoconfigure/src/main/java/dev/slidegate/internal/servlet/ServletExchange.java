package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.policy.Policy;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.web.method.HandlerMethod;

/** A servlet request as rules see it. */
final class ServletExchange implements Exchange {
  /** Spring MVC's attributes, by name, since Spring MVC may be absent. */
  private static final String MVC = "org.springframework.web.servlet.HandlerMapping.";

  private final HttpServletRequest request;
  private final @Nullable HttpServletResponse response;
  private final RequestState state;
  private final ServletExchanges shared;

  /** The filter's match. Without one, path variables are those of the handler. */
  private final RouteMatcher.@Nullable Match match;

  ServletExchange(
      HttpServletRequest request,
      @Nullable HttpServletResponse response,
      RequestState state,
      ServletExchanges shared,
      RouteMatcher.@Nullable Match match) {
    this.request = request;
    this.response = response;
    this.state = state;
    this.shared = shared;
    this.match = match;
  }

  @Override
  public Object request() {
    return request;
  }

  @Override
  public @Nullable Object response() {
    return response;
  }

  @Override
  public String client() {
    return state.client(request, shared.addresses).key();
  }

  @Override
  public boolean isExempt() {
    return shared.addresses.mayBeExempt() && state.client(request, shared.addresses).exempt();
  }

  @Override
  public @Nullable Principal principal() {
    return request.getUserPrincipal();
  }

  @Override
  public @Nullable String header(String name) {
    return request.getHeader(name);
  }

  /** Trimmed as Spring Security trims a user name, so that padding buys no fresh key. */
  @Override
  public @Nullable String param(String name) {
    String value = request.getParameter(name);
    return value == null ? null : value.trim();
  }

  @Override
  public String path() {
    List<RequestPaths.Spelling> spellings = RequestPaths.of(request);
    return spellings.get(spellings.size() - 1).decoded();
  }

  @Override
  public @Nullable String pathVariable(String name) {
    if (match != null) {
      return match.variable(name);
    }
    return request.getAttribute(MVC + "uriTemplateVariables") instanceof Map<?, ?> variables
        ? (String) variables.get(name)
        : null;
  }

  @Override
  public boolean isHandledBy(Method method) {
    return request.getAttribute(MVC + "bestMatchingHandler") instanceof HandlerMethod handler
        && handler.getMethod().getName().equals(method.getName())
        && AopUtils.getMostSpecificMethod(method, handler.getBeanType())
            .equals(AopUtils.getMostSpecificMethod(handler.getMethod(), handler.getBeanType()));
  }

  @Override
  public boolean repeats(Policy policy) {
    return !state.meet(policy) && request.getDispatcherType() != DispatcherType.REQUEST;
  }

  @Override
  public void report(Admission admission) {
    if (response != null) {
      shared.report(admission, state, request, response);
    }
  }

  @Override
  public boolean onEnd(Consumer<Ending> listener) {
    return state.onEnd(listener);
  }
}
