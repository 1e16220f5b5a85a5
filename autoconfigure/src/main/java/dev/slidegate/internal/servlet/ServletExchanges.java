package dev.slidegate.internal.servlet;

import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.RequestState;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Finds the current thread's request. */
public final class ServletExchanges implements Exchange.Finder {
  private final HttpSupport http;

  public ServletExchanges(HttpSupport http) {
    this.http = http;
  }

  ServletExchange of(HttpServletRequest request, @Nullable HttpServletResponse response) {
    return new ServletExchange(request, response, http);
  }

  @Override
  public @Nullable Exchange current() {
    if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
        && isLive(current)) {
      return of(current.getRequest(), current.getResponse());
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
}
