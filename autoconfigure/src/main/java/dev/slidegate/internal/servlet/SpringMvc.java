package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.MappedHandler;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingFunction;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.cors.DefaultCorsProcessor;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;

/** Lends the filter what it needs of a handler that the request has not reached, or never will. */
public final class SpringMvc implements Mvc {
  private static final Log LOG = LogFactory.getLog(SpringMvc.class);

  private final SingletonSupplier<List<HandlerMapping>> mappings;
  private final SingletonSupplier<OwnHandlers> ownHandlers;
  private final SingletonSupplier<ViewDispatcher> views;

  public SpringMvc(WebApplicationContext context) {
    this.mappings =
        SingletonSupplier.of(
            () -> context.getBeanProvider(HandlerMapping.class).orderedStream().toList());
    this.ownHandlers = SingletonSupplier.of(() -> new OwnHandlers(context));
    this.views = SingletonSupplier.of(() -> new ViewDispatcher(context));
  }

  OwnHandlers ownHandlers() {
    return ownHandlers.obtain();
  }

  @Override
  public @Nullable MappedHandler findHandler(HttpServletRequest request) {
    HttpServletRequest probe = new Probe(request);
    return handlerOf(probe) instanceof HandlerMethod method
            && probe.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE)
                instanceof Map<?, ?> variables
        ? new MappedHandler(method, variables)
        : null;
  }

  @Override
  public void applyCors(HttpServletRequest request, HttpServletResponse response) {
    if (response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN)) {
      return;
    }
    for (HandlerInterceptor interceptor :
        chainOf(request).map(HandlerExecutionChain::getInterceptorList).orElse(List.of())) {
      if (interceptor instanceof CorsConfigurationSource source) {
        try {
          new DefaultCorsProcessor()
              .processRequest(source.getCorsConfiguration(request), request, response);
        } catch (IOException | IllegalArgumentException e) {
          LOG.debug("A refusal goes without its CORS headers", e);
        }
      }
    }
  }

  @Override
  public boolean askOwnHandler(
      HttpServletRequest request, HttpServletResponse response, RateLimitExceededException refusal)
      throws IOException, ServletException {
    return !ownHandlers().isEmpty()
        && views
            .obtain()
            .answer(
                request,
                response,
                () -> ownHandlers().ask(request, response, handlerOf(request), refusal));
  }

  @Override
  public boolean render(
      String view,
      Map<String, Object> model,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException, ServletException {
    return views.obtain().answer(request, response, () -> new ModelAndView(view, model));
  }

  private @Nullable Object handlerOf(HttpServletRequest request) {
    return chainOf(request).map(HandlerExecutionChain::getHandler).orElse(null);
  }

  private Optional<HandlerExecutionChain> chainOf(HttpServletRequest request) {
    try {
      return RequestPaths.whileParsed(
          request,
          path ->
              mappings.obtain().stream()
                  .map(
                      ThrowingFunction.<HandlerMapping, Optional<HandlerExecutionChain>>of(
                          mapping -> Optional.ofNullable(mapping.getHandler(request))))
                  .flatMap(Optional::stream)
                  .findFirst());
    } catch (RuntimeException e) {
      LOG.debug("The request has no handler", e);
      return Optional.empty();
    }
  }

  /** Keeps what a look-up notes from the request, which may yet go on to its handler. */
  private static final class Probe extends HttpServletRequestWrapper {
    private final Map<String, @Nullable Object> attributes = new HashMap<>();

    Probe(HttpServletRequest request) {
      super(request);
    }

    @Override
    public @Nullable Object getAttribute(String name) {
      return attributes.containsKey(name) ? attributes.get(name) : super.getAttribute(name);
    }

    @Override
    public void setAttribute(String name, @Nullable Object value) {
      attributes.put(name, value);
    }

    @Override
    public void removeAttribute(String name) {
      attributes.put(name, null);
    }
  }
}
