package dev.slidegate.internal.servlet;

import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.MappingMatch;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.ServletRequestPathUtils;
import org.springframework.web.util.UriUtils;
import org.springframework.web.util.pattern.PathPattern;

/**
 * The paths by which a request may reach a handler. Spring MVC routes on the raw path, segment by
 * segment. Other servlets, Ant matching and trailing-slash handlers go by a tidied one. A policy
 * applies if either matches, so no spelling gets past it.
 */
final class RequestPaths {
  private RequestPaths() {}

  /**
   * One spelling: within its servlet, and with the servlet's prefix if there is one.
   *
   * @param main whether the servlet is the application's Spring MVC
   */
  record Spelling(PathContainer withinServlet, @Nullable PathContainer withPrefix, boolean main) {

    /** An exemption for /livez is none for /livez under some other servlet's prefix. */
    boolean isExemptedBy(PathPattern pattern) {
      return (main || withPrefix == null) ? matchOf(pattern) != null : pattern.matches(withPrefix);
    }

    @Nullable PathContainer matchOf(PathPattern pattern) {
      if (pattern.matches(withinServlet)) {
        return withinServlet;
      }
      return withPrefix != null && pattern.matches(withPrefix) ? withPrefix : null;
    }

    String decoded() {
      StringBuilder text = new StringBuilder();
      for (PathContainer.Element element : withinServlet.elements()) {
        text.append(
            element instanceof PathContainer.PathSegment segment
                ? segment.valueToMatch()
                : element.value());
      }
      return text.toString();
    }
  }

  /** Spring MVC's spelling, and last the tidied one. They are usually one and the same. */
  static List<Spelling> of(HttpServletRequest request) {
    HttpServletMapping mapping = request.getHttpServletMapping();
    String pathInfo = Objects.requireNonNullElse(request.getPathInfo(), "");
    String prefix =
        mapping != null && mapping.getMappingMatch() == MappingMatch.PATH
            ? request.getServletPath()
            : "";
    String decoded = prefix.isEmpty() ? request.getServletPath() + pathInfo : pathInfo;
    String tidied =
        decoded.length() > 1 && decoded.endsWith("/")
            ? decoded.substring(0, decoded.length() - 1)
            : decoded;
    boolean main = mapping != null && "dispatcherServlet".equals(mapping.getServletName());
    PathContainer routed = asRouted(request);
    if (routed != null
        && (routed.value().equals(tidied) || (decoded.isEmpty() && prefix.isEmpty()))) {
      return List.of(spelling(prefix, routed, main));
    }
    Spelling tidy = spelling(prefix, PathContainer.parsePath(encode(tidied)), main);
    return routed == null ? List.of(tidy) : List.of(spelling(prefix, routed, main), tidy);
  }

  /** Null if Spring MVC cannot parse the path, and so cannot route it either. */
  private static @Nullable PathContainer asRouted(HttpServletRequest request) {
    try {
      return whileParsed(request, RequestPath::pathWithinApplication);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /**
   * Runs work with the path parsed into the request, as Spring MVC expects, and leaves no trace.
   */
  static <T extends @Nullable Object> T whileParsed(
      HttpServletRequest request, Function<RequestPath, T> work) {
    RequestPath cached = (RequestPath) request.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
    try {
      return work.apply(ServletRequestPathUtils.parseAndCache(request));
    } finally {
      ServletRequestPathUtils.setParsedRequestPath(cached, request);
    }
  }

  private static Spelling spelling(String prefix, PathContainer path, boolean main) {
    return new Spelling(
        path,
        prefix.isEmpty() ? null : PathContainer.parsePath(encode(prefix) + path.value()),
        main);
  }

  private static String encode(String decoded) {
    return UriUtils.encodePath(decoded, StandardCharsets.UTF_8).replace(";", "%3B");
  }
}
