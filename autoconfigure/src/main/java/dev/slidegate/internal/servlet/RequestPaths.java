package dev.slidegate.internal.servlet;

import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.MappingMatch;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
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

  /** One spelling: within its servlet, and with the servlet's prefix if there is one. */
  record Spelling(PathContainer withinServlet, @Nullable PathContainer withPrefix) {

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
    PathContainer routed = asRouted(request);
    if (routed != null
        && (routed.value().equals(tidied) || (decoded.isEmpty() && prefix.isEmpty()))) {
      return List.of(spelling(prefix, routed));
    }
    Spelling tidy = spelling(prefix, PathContainer.parsePath(encode(tidied)));
    return routed == null ? List.of(tidy) : List.of(spelling(prefix, routed), tidy);
  }

  /** Null if Spring MVC cannot parse the path, and so cannot route it either. */
  private static @Nullable PathContainer asRouted(HttpServletRequest request) {
    RequestPath cached = (RequestPath) request.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
    try {
      return ServletRequestPathUtils.parseAndCache(request).pathWithinApplication();
    } catch (IllegalArgumentException e) {
      return null;
    } finally {
      ServletRequestPathUtils.setParsedRequestPath(cached, request);
    }
  }

  private static Spelling spelling(String prefix, PathContainer path) {
    return new Spelling(
        path, prefix.isEmpty() ? null : PathContainer.parsePath(encode(prefix) + path.value()));
  }

  private static String encode(String decoded) {
    return UriUtils.encodePath(decoded, StandardCharsets.UTF_8).replace(";", "%3B");
  }
}
