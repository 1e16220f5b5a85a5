package dev.slidegate.internal.http.route;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.web.util.UriUtils;
import org.springframework.web.util.pattern.PathPattern;

/**
 * One way to read a request's path. Spring routes on the raw path, segment by segment. Other
 * servlets, Ant matching, trailing-slash handlers and the servers behind a gateway go by a tidied
 * one. A policy applies if any spelling matches, so none gets past it.
 *
 * @param path the path within the application and its servlet
 * @param withPrefix the same behind the servlet's prefix, if there is one
 * @param main whether Spring serves the path, and not some other servlet
 */
public record PathSpelling(PathContainer path, @Nullable PathContainer withPrefix, boolean main) {

  /** The raw spelling, and last the tidied one. They are usually one and the same. */
  public static List<PathSpelling> of(PathContainer raw) {
    PathSpelling routed = new PathSpelling(raw, null, true);
    if (isTidy(raw.value())) {
      return List.of(routed);
    }
    Deque<String> segments = new ArrayDeque<>();
    for (String segment : StringUtils.tokenizeToStringArray(routed.decoded(), "/", false, true)) {
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.equals(".")) {
        segments.add(segment);
      }
    }
    return List.of(routed, of("", parseDecoded("/" + String.join("/", segments)), true));
  }

  /** A spelling within a servlet whose decoded prefix may be empty. */
  public static PathSpelling of(String prefix, PathContainer path, boolean main) {
    return new PathSpelling(
        path,
        prefix.isEmpty() ? null : PathContainer.parsePath(encode(prefix) + path.value()),
        main);
  }

  /** Whether a raw path surely has no other spelling. */
  public static boolean isTidy(String raw) {
    char previous = 0;
    for (int i = 0; i < raw.length(); i++) {
      char next = raw.charAt(i);
      if (next == '%' || next == ';' || (previous == '/' && (next == '/' || next == '.'))) {
        return false;
      }
      previous = next;
    }
    return raw.startsWith("/") && (previous != '/' || raw.length() == 1);
  }

  public static PathContainer parseDecoded(String decoded) {
    return PathContainer.parsePath(encode(decoded));
  }

  private static String encode(String decoded) {
    return UriUtils.encodePath(decoded, StandardCharsets.UTF_8).replace(";", "%3B");
  }

  /** An exemption for /livez is none for /livez under some other servlet's prefix. */
  boolean isExemptedBy(PathPattern pattern) {
    return (main || withPrefix == null) ? matchOf(pattern) != null : pattern.matches(withPrefix);
  }

  @Nullable PathContainer matchOf(PathPattern pattern) {
    if (pattern.matches(path)) {
      return path;
    }
    return withPrefix != null && pattern.matches(withPrefix) ? withPrefix : null;
  }

  public String decoded() {
    StringBuilder text = new StringBuilder();
    for (PathContainer.Element element : path.elements()) {
      text.append(
          element instanceof PathContainer.PathSegment segment
              ? segment.valueToMatch()
              : element.value());
    }
    return text.toString();
  }

  /** The same with other text for one element of the path. */
  PathSpelling with(int element, String decoded) {
    String changed =
        path.subPath(0, element).value() + encode(decoded) + path.subPath(element + 1).value();
    String prefix =
        withPrefix == null
            ? null
            : withPrefix.value().substring(0, withPrefix.value().length() - path.value().length());
    return new PathSpelling(
        PathContainer.parsePath(changed),
        prefix == null ? null : PathContainer.parsePath(prefix + changed),
        main);
  }
}
