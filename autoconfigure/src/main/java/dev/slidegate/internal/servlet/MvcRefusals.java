package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingFunction;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.cors.DefaultCorsProcessor;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;

/**
 * Joins refusals to Spring MVC. It answers those thrown by handlers, ahead of any catch-all, and
 * lends the filter the CORS settings and exception handlers of the handler that was never reached.
 */
public final class MvcRefusals implements HandlerExceptionResolver, Ordered, RefusalWriter.Mvc {
  private static final Log LOG = LogFactory.getLog(MvcRefusals.class);

  /** After the resolver with which Boot notes the exception, and before all that answer one. */
  private static final int ORDER = HIGHEST_PRECEDENCE + 1;

  private final RefusalWriter refusals;
  private final ListableBeanFactory beans;
  private final SingletonSupplier<OwnHandlers> ownHandlers;

  public MvcRefusals(RefusalWriter refusals, ListableBeanFactory beans) {
    this.refusals = refusals;
    this.beans = beans;
    this.ownHandlers = SingletonSupplier.of(() -> new OwnHandlers(beans));
  }

  @Override
  public int getOrder() {
    return ORDER;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    Throwable cause = RequestEnd.unwrap(thrown);
    Problem problem = Problem.of(cause);
    if (problem == null || response.isCommitted()) {
      return null;
    }
    refusals.begin(problem, cause, request, response);
    ModelAndView own =
        cause instanceof RateLimitExceededException refusal
            ? askOwnHandler(request, response, handler, refusal)
            : null;
    if (own != null) {
      return own;
    }
    try {
      refusals.finish(problem, response);
    } catch (IOException e) {
      LOG.debug("The client left before its refusal was written", e);
    }
    return new ModelAndView();
  }

  /** A filter cannot render a view, so a handler that returns one leaves the body to Slidegate. */
  @Override
  public boolean reshape(
      HttpServletRequest request,
      HttpServletResponse response,
      RateLimitExceededException refusal) {
    if (ownHandlers.obtain().isEmpty()) {
      return false;
    }
    Object handler = findHandler(request).map(HandlerExecutionChain::getHandler).orElse(null);
    ModelAndView own = askOwnHandler(request, response, handler, refusal);
    return own != null && own.isEmpty();
  }

  @Override
  public void applyCors(HttpServletRequest request, HttpServletResponse response) {
    if (response.containsHeader(CorsFilters.ALLOW_ORIGIN)) {
      return;
    }
    for (HandlerInterceptor interceptor :
        findHandler(request).map(HandlerExecutionChain::getInterceptorList).orElse(List.of())) {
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

  private @Nullable ModelAndView askOwnHandler(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      RateLimitExceededException refusal) {
    OwnHandlers handlers = ownHandlers.obtain();
    if (handlers.isEmpty()) {
      return null;
    }
    // The media types of the handler that was refused must not bind the one that answers.
    request.removeAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE);
    return handlers.resolveException(request, new ReplacingResponse(response), handler, refusal);
  }

  private Optional<HandlerExecutionChain> findHandler(HttpServletRequest request) {
    try {
      return RequestPaths.whileParsed(
          request,
          path ->
              beans
                  .getBeanProvider(HandlerMapping.class)
                  .orderedStream()
                  .map(
                      ThrowingFunction.<HandlerMapping, Optional<HandlerExecutionChain>>of(
                          mapping -> Optional.ofNullable(mapping.getHandler(request))))
                  .flatMap(Optional::stream)
                  .findFirst());
    } catch (RuntimeException e) {
      LOG.debug("A refused request has no handler", e);
      return Optional.empty();
    }
  }

  /** Lets the application's value of a single-valued header replace Slidegate's, not join it. */
  private static final class ReplacingResponse extends HttpServletResponseWrapper {
    ReplacingResponse(HttpServletResponse response) {
      super(response);
    }

    @Override
    public void addHeader(String name, String value) {
      if (name.equalsIgnoreCase("Retry-After") || name.equalsIgnoreCase("Cache-Control")) {
        setHeader(name, value);
      } else {
        super.addHeader(name, value);
      }
    }
  }
}
