package dev.slidegate.internal.servlet;

import dev.slidegate.internal.rule.Route;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.SettingException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.PathContainer;
import org.springframework.web.cors.CorsUtils;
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

  /** How far a policy applies to a request that its pattern matches, from least to most. */
  enum Reach {
    NONE,
    /** A password is checked on any path, so no spared request may guess one uncounted. */
    FAILED_SIGN_IN,
    FULL
  }

  /** A pattern and the path that it matched, from which variables are taken when needed. */
  record Match(PathPattern pattern, PathContainer path, Reach reach) {
    @Nullable String variable(String name) {
      PathPattern.PathMatchInfo info = pattern.matchAndExtract(path);
      return info == null ? null : info.getUriVariables().get(name);
    }
  }

  RouteMatcher(Rules.Routed routed, PathPatternParser parser, ActuatorPaths actuator) {
    Route route = routed.route();
    this.rule = routed.rule();
    this.methods = new HashSet<>(route.methods());
    if (methods.contains("GET")) {
      methods.add("HEAD"); // It runs the same handler.
    }
    this.included =
        route.paths().stream()
            .map(path -> new Included(parse(path, "paths", parser), spared(path, actuator, parser)))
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

  private static List<PathPattern> spared(
      String path, ActuatorPaths actuator, PathPatternParser parser) {
    List<String> spared = new ArrayList<>(actuator.probes());
    if (actuator.base() != null && !path.startsWith(actuator.base())) {
      spared.add(actuator.base() + "/**");
    }
    return spared.stream().map(parser::parse).toList();
  }

  Rule rule() {
    return rule;
  }

  /** Null if no pattern matches. Of several matching spellings, the farthest reach counts. */
  @Nullable Match match(HttpServletRequest request, List<RequestPaths.Spelling> spellings) {
    if (!methods.isEmpty() && !methods.contains(request.getMethod())) {
      return null;
    }
    Reach ifSpared =
        rule.awaitsEnding() && request.getHeader(HttpHeaders.AUTHORIZATION) != null
            ? Reach.FAILED_SIGN_IN
            : Reach.NONE;
    boolean preflight = CorsUtils.isPreFlightRequest(request);
    if (preflight && ifSpared == Reach.NONE) {
      return null;
    }
    Match farthest = null;
    for (RequestPaths.Spelling spelling : spellings) {
      for (Included candidate : included) {
        PathContainer path = spelling.matchOf(candidate.pattern);
        if (path == null) {
          continue;
        }
        Reach reach = Reach.FULL;
        if (matchesAny(excluded, spelling)) {
          reach = Reach.NONE;
        } else if (preflight || matchesAny(candidate.spared, spelling)) {
          reach = ifSpared;
        }
        if (farthest == null || reach.compareTo(farthest.reach) > 0) {
          farthest = new Match(candidate.pattern, path, reach);
        }
        if (reach == Reach.FULL) {
          return farthest;
        }
      }
    }
    return farthest;
  }

  private static boolean matchesAny(List<PathPattern> patterns, RequestPaths.Spelling spelling) {
    for (PathPattern pattern : patterns) {
      if (spelling.isExemptedBy(pattern)) {
        return true;
      }
    }
    return false;
  }
}
