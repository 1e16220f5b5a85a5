package dev.slidegate.replay.engine;

import dev.slidegate.internal.http.route.PathSpelling;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertyResolver;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;

/** Where the application stands on its server. A log has whole paths, and policies do not. */
record Mount(String contextPath, String servletPath) {
  static Mount of(PropertyResolver properties) {
    String basePath = properties.getProperty("spring.webflux.base-path", "");
    return new Mount(
        prefix(properties.getProperty("server.servlet.context-path", basePath)),
        prefix(properties.getProperty("spring.mvc.servlet.path", "")));
  }

  private static String prefix(String typed) {
    String path = StringUtils.trimTrailingCharacter(typed.strip(), '/');
    return path.isEmpty() || path.startsWith("/") ? path : "/" + path;
  }

  /** Empty for a request that the server would not have handed to the application. */
  List<PathSpelling> spellings(@Nullable String path) {
    String inContext = path == null ? null : under(contextPath, path);
    if (inContext == null) {
      return List.of();
    }
    String inServlet = servletPath.isEmpty() ? null : under(servletPath, inContext);
    try {
      return inServlet == null
          ? PathSpelling.of(PathContainer.parsePath(inContext))
          : PathSpelling.of(PathContainer.parsePath(inServlet)).stream()
              .map(spelling -> PathSpelling.of(servletPath, spelling.path(), true))
              .toList();
    } catch (IllegalArgumentException malformed) {
      return List.of();
    }
  }

  private static @Nullable String under(String prefix, String path) {
    if (path.equals(prefix)) {
      return "/";
    }
    return path.startsWith(prefix) && path.charAt(prefix.length()) == '/'
        ? path.substring(prefix.length())
        : null;
  }
}
