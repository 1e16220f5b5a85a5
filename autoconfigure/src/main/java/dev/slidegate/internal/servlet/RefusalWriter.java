package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.Problem;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ConcurrentLruCache;

/** Answers a refusal, and Slidegate's other errors, the same way wherever they come from. */
public final class RefusalWriter {
  private static final Log LOG = LogFactory.getLog(RefusalWriter.class);
  private static final int MAX_CACHED_BODIES = 256;

  private final ServletExchanges exchanges;
  private final CorsFilters corsFilters;
  private final Supplier<@Nullable Mvc> mvc;
  private final ConcurrentLruCache<Problem, byte[]> bodies =
      new ConcurrentLruCache<>(MAX_CACHED_BODIES, Problem::toJson);

  /** What Spring MVC adds to an answer, in applications that have it. */
  public interface Mvc {
    /** Sets the CORS headers that the request's handler would have got. */
    void applyCors(HttpServletRequest request, HttpServletResponse response);

    /** Lets the application's own handler for refusals answer, and says whether one did. */
    boolean reshape(
        HttpServletRequest request,
        HttpServletResponse response,
        RateLimitExceededException refusal);
  }

  public RefusalWriter(
      ServletExchanges exchanges, ListableBeanFactory beans, Supplier<@Nullable Mvc> mvc) {
    this.exchanges = exchanges;
    this.corsFilters = new CorsFilters(beans);
    this.mvc = mvc;
  }

  /**
   * Answers in a filter, where neither CORS nor exception handlers have run. Says whether it did.
   */
  boolean answerInFilter(Throwable thrown, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Throwable cause = RequestEnd.unwrap(thrown);
    Problem problem = Problem.of(cause);
    if (problem == null || response.isCommitted()) {
      return false;
    }
    Mvc spring = mvc.get();
    if (request.getHeader("Origin") != null) {
      HttpServletResponse headersOnly = new HeadersOnlyResponse(response);
      corsFilters.apply(request, headersOnly);
      if (spring != null) {
        spring.applyCors(request, headersOnly);
      }
    }
    begin(problem, cause, request, response);
    if (!(spring != null
        && cause instanceof RateLimitExceededException refusal
        && spring.reshape(request, response, refusal))) {
      finish(problem, response);
    }
    return true;
  }

  /** Sets the status and the headers, which an application's own handler keeps or replaces. */
  void begin(
      Problem problem, Throwable cause, HttpServletRequest request, HttpServletResponse response) {
    if (LOG.isDebugEnabled()) {
      LOG.debug(cause.getMessage());
    }

    response.resetBuffer();
    response.setStatus(problem.status());
    exchanges.of(request, response).refused(cause);
  }

  void finish(Problem problem, HttpServletResponse response) throws IOException {
    byte[] body = bodies.get(problem);
    response.setContentType("application/problem+json");
    try {
      ServletOutputStream out = response.getOutputStream();
      response.setContentLength(body.length);
      out.write(body);
    } catch (IllegalStateException writerTaken) { // As by a handler that has a Writer parameter.
      response.getWriter().write(new String(body, StandardCharsets.UTF_8));
    }
  }
}
