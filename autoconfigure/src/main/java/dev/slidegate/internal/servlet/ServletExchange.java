package dev.slidegate.internal.servlet;

import dev.slidegate.internal.call.CurrentUser;
import dev.slidegate.internal.http.IncomingExchange;
import dev.slidegate.internal.http.MappedHandler;
import dev.slidegate.internal.http.Peer;
import dev.slidegate.internal.http.RequestState;
import dev.slidegate.internal.http.route.PathSpelling;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.servlet.form.BodySparingRequest;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ReflectionUtils;

/** A servlet request as rules see it. */
final class ServletExchange extends IncomingExchange implements Peer {
  private static final String TOMCAT_FACADE = "org.apache.catalina.connector.RequestFacade";

  /** Spring MVC's attributes, by name, since Spring MVC may be absent. */
  private static final String MVC = "org.springframework.web.servlet.HandlerMapping.";

  /** The filter wraps it if a policy reads its form. */
  HttpServletRequest request;

  private final @Nullable HttpServletResponse response;
  private final boolean inFilter;
  private final ServletExchanges shared;

  ServletExchange(
      HttpServletRequest request,
      @Nullable HttpServletResponse response,
      boolean inFilter,
      ServletExchanges shared) {
    super(stateOf(request), shared.http);
    this.inFilter = inFilter;
    this.shared = shared;
    this.request = request;
    this.response = response;
  }

  private static RequestState stateOf(HttpServletRequest request) {
    if (request.getAttribute(RequestState.ATTRIBUTE) instanceof RequestState known) {
      return known;
    }
    RequestState state = new RequestState();
    request.setAttribute(RequestState.ATTRIBUTE, state);
    return state;
  }

  @Override
  public Object request() {
    return BodySparingRequest.of(request, false);
  }

  /** The request with an upload left unread. Only an expression that asks for a field reads one. */
  HttpServletRequest sparingUploads() {
    return BodySparingRequest.of(request, inFilter);
  }

  @Override
  public @Nullable Object response() {
    return response;
  }

  /** An application's own filter may fill the security context, and leave the request as it is. */
  @Override
  public @Nullable Principal principal() {
    Principal principal = request.getUserPrincipal();
    return principal != null ? principal : CurrentUser.get();
  }

  @Override
  public String method() {
    return request.getMethod();
  }

  @Override
  public @Nullable String header(String name) {
    return request.getHeader(name);
  }

  @Override
  protected @Nullable String rawParam(String name) {
    return sparingUploads().getParameter(name);
  }

  @Override
  protected @Nullable MappedHandler findHandler() {
    return shared.mvc().findHandler(sparingUploads());
  }

  @Override
  public boolean repeats(Policy policy) {
    return !state().meet(policy) && request.getDispatcherType() != DispatcherType.REQUEST;
  }

  @Override
  protected List<PathSpelling> spellings() {
    return RequestPaths.of(request);
  }

  @Override
  protected Peer peer() {
    return this;
  }

  /**
   * The container's own request. Spring's ForwardedHeaderFilter puts the leftmost entry, which
   * anyone can write, in the peer's place, and hides the headers.
   */
  private HttpServletRequest unwrapped() {
    HttpServletRequest own = request;
    while (own instanceof ServletRequestWrapper wrapper
        && wrapper.getRequest() instanceof HttpServletRequest inner) {
      own = inner;
    }
    return own;
  }

  @Override
  public String address() {
    return Objects.requireNonNullElse(unwrapped().getRemoteAddr(), "");
  }

  /** Tomcat keeps the address that its valve replaced, behind the facade that filters get. */
  @Override
  public @Nullable String socketAddress() {
    HttpServletRequest own = unwrapped();
    Field behind = ReflectionUtils.findField(own.getClass(), "request");
    if (behind == null || !own.getClass().getName().equals(TOMCAT_FACADE)) {
      return null;
    }
    ReflectionUtils.makeAccessible(behind);
    Method peer =
        Objects.requireNonNull(ReflectionUtils.findMethod(behind.getType(), "getPeerAddr"));
    return (String) ReflectionUtils.invokeMethod(peer, ReflectionUtils.getField(behind, own));
  }

  @Override
  public List<String> forwardingLines() {
    return Collections.list(unwrapped().getHeaders(shared.http.settings().clientIpHeader()));
  }

  @Override
  protected @Nullable Object mappingAttribute(String name) {
    return request.getAttribute(MVC + name);
  }

  @Override
  protected void setHeader(String name, String value) {
    if (response != null) {
      response.setHeader(name, value);
    }
  }

  @Override
  protected void expose(String names) {
    String header = HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS;
    if (response != null && !response.getHeaders(header).contains(names)) {
      response.addHeader(header, names);
    }
  }
}
