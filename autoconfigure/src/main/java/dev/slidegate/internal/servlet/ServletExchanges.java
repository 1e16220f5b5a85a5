package dev.slidegate.internal.servlet;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.call.Exchange;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Finds the current thread's request, and holds what every request's exchange needs. */
public final class ServletExchanges implements Exchange.Finder {
  final ClientAddresses addresses;
  final LimitHeaders headers;

  /**
   * Creates the finder.
   *
   * @param serverForwards whether the server has already applied the forwarding headers
   */
  public ServletExchanges(HttpSettings settings, boolean serverForwards) {
    this.addresses = new ClientAddresses(settings, serverForwards);
    this.headers = new LimitHeaders(settings.headers());
  }

  @Override
  public @Nullable Exchange current() {
    if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
        && isLive(current)) {
      HttpServletRequest request = current.getRequest();
      return new ServletExchange(
          request, current.getResponse(), RequestState.of(request), this, null);
    }
    return null;
  }

  /** A task decorator may have carried the attributes to a thread that outlives their request. */
  private static boolean isLive(RequestAttributes attributes) {
    try {
      var unused = attributes.getAttribute(RequestState.ATTRIBUTE, RequestAttributes.SCOPE_REQUEST);
      return true;
    } catch (IllegalStateException completed) {
      return false;
    }
  }

  void report(
      Admission admission,
      RequestState state,
      HttpServletRequest request,
      HttpServletResponse response) {
    state.report(admission, admissions -> headers.write(admissions, request, response));
  }
}
