package dev.slidegate.internal.servlet;

import dev.slidegate.internal.http.route.PathSpelling;
import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.MappingMatch;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.ServletRequestPathUtils;

/** The spellings of a servlet request's path. */
final class RequestPaths {
  private RequestPaths() {}

  /** Spring MVC's spelling, and last the tidied one. They are usually one and the same. */
  static List<PathSpelling> of(HttpServletRequest request) {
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
    if (prefix.isEmpty() && isPlain(request, decoded)) {
      return List.of(new PathSpelling(PathContainer.parsePath(decoded), null, main));
    }
    PathContainer routed = asRouted(request);
    if (routed != null
        && (routed.value().equals(tidied) || (decoded.isEmpty() && prefix.isEmpty()))) {
      return List.of(PathSpelling.of(prefix, routed, main));
    }
    PathSpelling tidy = PathSpelling.of(prefix, PathSpelling.parseDecoded(tidied), main);
    return routed == null ? List.of(tidy) : List.of(PathSpelling.of(prefix, routed, main), tidy);
  }

  /** Whether the client sent the very path that the container made of it. */
  private static boolean isPlain(HttpServletRequest request, String decoded) {
    String uri = request.getRequestURI();
    return uri.length() == request.getContextPath().length() + decoded.length()
        && uri.endsWith(decoded)
        && PathSpelling.isTidy(uri)
        && !decoded.isEmpty();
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
}
