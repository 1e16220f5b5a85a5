package dev.slidegate.internal.http.route;

import dev.slidegate.internal.http.route.RouteMatch.Reach;
import dev.slidegate.internal.rule.Route;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** Tells whether a request falls under one policy's paths and methods. */
final class RouteMatcher {
  private final Rule rule;
  private final Set<String> methods;
  private final List<Included> included;
  private final List<PathPattern> excluded;

  /** A pattern, and the actuator's paths that it does not reach. */
  private record Included(PathPattern pattern, List<PathPattern> spared) {}

  RouteMatcher(Rules.Routed routed, PathPatternParser parser, ActuatorPaths actuator) {
    Route route = routed.route();
    this.rule = routed.rule();
    this.methods = new HashSet<>(route.methods());
    if (methods.contains("GET")) {
      methods.add("HEAD"); // It runs the same handler.
    }
    this.included =
        route.paths().stream()
            .map(
                path ->
                    new Included(
                        parse(path, "paths", parser),
                        actuator.sparedFrom(path).stream().map(parser::parse).toList()))
            .toList();
    this.excluded =
        route.excludePaths().stream().map(path -> parse(path, "exclude-paths", parser)).toList();
  }

  private PathPattern parse(String path, String setting, PathPatternParser parser) {
    try {
      return parser.parse(path);
    } catch (PatternParseException e) {
      throw new SettingException(
              "is no path pattern (" + e.getMessage() + ")",
              "Write it as for @RequestMapping, such as /api/** or /users/{id}.")
          .at("slidegate.policies." + rule.policy().name() + "." + setting, path);
    }
  }

  /** Null if no pattern matches. Of several matching spellings, the farthest reach counts. */
  @Nullable RouteMatch match(String method, List<PathSpelling> spellings, boolean mayBeSpared) {
    if (!methods.isEmpty() && !methods.contains(method)) {
      return null;
    }
    RouteMatch farthest = null;
    for (PathSpelling spelling : spellings) {
      for (Included candidate : included) {
        PathContainer path = spelling.matchOf(candidate.pattern);
        if (path == null) {
          continue;
        }
        Reach reach = Reach.FULL;
        if (matchesAny(excluded, spelling)) {
          reach = Reach.EXCLUDED;
        } else if (mayBeSpared && matchesAny(candidate.spared, spelling)) {
          reach = Reach.SPARED;
        }
        if (farthest == null || reach.compareTo(farthest.reach()) > 0) {
          farthest = new RouteMatch(rule, candidate.pattern, path, reach);
        }
        if (reach == Reach.FULL) {
          return farthest;
        }
      }
    }
    return farthest;
  }

  private static boolean matchesAny(List<PathPattern> patterns, PathSpelling spelling) {
    for (PathPattern pattern : patterns) {
      if (spelling.isExemptedBy(pattern)) {
        return true;
      }
    }
    return false;
  }
}
