package dev.slidegate.internal.http.route;

import dev.slidegate.internal.rule.Rules;
import java.util.ArrayList;
import java.util.BitSet;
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

  /** The policies that apply in full, in the order of their routes. */
  public List<RouteMatch> match(String method, List<PathSpelling> spellings) {
    List<RouteMatch> matches = matchAll(method, spellings);
    matches.removeIf(match -> match.reach() != RouteMatch.Reach.FULL);
    return matches;
  }

  /** Those too that match, but exclude or spare the path. */
  public List<RouteMatch> matchAll(String method, List<PathSpelling> spellings) {
    List<RouteMatch> matches = new ArrayList<>(2);
    BitSet candidates = index.candidates(spellings);
    boolean mayBeSpared = !candidates.isEmpty() && !actuatorIndex.candidates(spellings).isEmpty();
    for (int id = candidates.nextSetBit(0); id >= 0; id = candidates.nextSetBit(id + 1)) {
      RouteMatch match = routes.get(id).match(method, spellings, mayBeSpared);
      if (match != null) {
        matches.add(match);
      }
    }
    return matches;
  }
}
