package dev.slidegate.internal.servlet;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.http.MappedHandler;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What Spring MVC adds to the filter. The defaults are for an application without it. */
public interface Mvc {
  Mvc NONE = new Mvc() {};

  default @Nullable MappedHandler findHandler(HttpServletRequest request) {
    return null;
  }

  /** Sets the CORS headers that the request's handler would have got. */
  default void applyCors(HttpServletRequest request, HttpServletResponse response) {}

  /** Lets the application's own handler for refusals answer, and says whether one did. */
  default boolean askOwnHandler(
      HttpServletRequest request, HttpServletResponse response, RateLimitExceededException refusal)
      throws IOException, ServletException {
    return false;
  }

  /** Renders a view, and says whether that is possible. */
  default boolean render(
      String view,
      Map<String, Object> model,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException, ServletException {
    return false;
  }
}
