package dev.slidegate.internal.servlet;

import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.RequestState;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Makes the exchange of a servlet request, and finds that of the current thread. */
public final class ServletExchanges implements Exchange.Finder {
  final HttpSupport http;
  private final SingletonSupplier<Mvc> mvc;

  /** Spring MVC does not exist yet when filters are made, so it is asked for later. */
  public ServletExchanges(HttpSupport http, Supplier<Mvc> mvc) {
    this.http = http;
    this.mvc = SingletonSupplier.of(mvc);
  }

  Mvc mvc() {
    return mvc.obtain();
  }

  ServletExchange inFilter(HttpServletRequest request, HttpServletResponse response) {
    return new ServletExchange(request, response, true, this);
  }

  @Override
  public @Nullable Exchange current() {
    return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
            && isLive(current)
        ? new ServletExchange(current.getRequest(), current.getResponse(), false, this)
        : null;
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
