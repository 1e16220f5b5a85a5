package dev.slidegate.internal.http.route;

import dev.slidegate.internal.rule.Rules;
import java.util.ArrayList;
import java.util.List;
import org.springframework.web.util.pattern.PathPatternParser;

/** The routes of some policies, and the way from a request to those that it falls under. */
public final class RouteTable {
  private final List<RouteMatcher> routes;
  private final PatternIndex index;
  private final PatternIndex actuatorIndex;

  /** A table that spares no path. */
  public RouteTable(List<Rules.Routed> routes, PathPatternParser parser) {
    this(routes, parser, ActuatorPaths.NONE);
  }

  public RouteTable(List<Rules.Routed> routes, PathPatternParser parser, ActuatorPaths actuator) {
    this.routes = routes.stream().map(route -> new RouteMatcher(route, parser, actuator)).toList();
    this.index = new PatternIndex(parser.isCaseSensitive());
    for (int id = 0; id < routes.size(); id++) {
      for (String path : routes.get(id).route().paths()) {
        index.add(path, id);
      }
    }
    this.actuatorIndex = new PatternIndex(parser.isCaseSensitive());
    actuator.sparedFrom("/**").forEach(path -> actuatorIndex.add(path, 0));
  }

  /**
   * The policies that match, in the order of their routes, also if they exclude or spare the path.
   */
  public List<RouteMatch> match(String method, List<PathSpelling> spellings) {
    List<RouteMatch> matches = List.of();
    int[] candidates = index.candidates(spellings);
    boolean mayBeSpared = candidates.length > 0 && actuatorIndex.candidates(spellings).length > 0;
    for (int id : candidates) {
      RouteMatch match = routes.get(id).match(method, spellings, mayBeSpared);
      if (match != null && matches.isEmpty()) {
        matches = List.of(match);
      } else if (match != null) {
        matches = new ArrayList<>(matches);
        matches.add(match);
      }
    }
    return matches;
  }
}
