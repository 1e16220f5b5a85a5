package dev.slidegate.internal.servlet;

import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.registry.Outcome;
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
      return new ServletExchange(request, current.getResponse(), Visit.of(request), this, null);
    }
    return null;
  }

  /** A task decorator may have carried the attributes to a thread that outlives their request. */
  private static boolean isLive(RequestAttributes attributes) {
    try {
      var unused = attributes.getAttribute(Visit.ATTRIBUTE, RequestAttributes.SCOPE_REQUEST);
      return true;
    } catch (IllegalStateException completed) {
      return false;
    }
  }

  void report(
      Outcome outcome, Visit visit, HttpServletRequest request, HttpServletResponse response) {
    visit.report(outcome, outcomes -> headers.write(outcomes, request, response));
  }
}
