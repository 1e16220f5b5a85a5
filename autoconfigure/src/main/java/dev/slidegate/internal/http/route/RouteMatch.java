package dev.slidegate.internal.http.route;

import dev.slidegate.internal.rule.Rule;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;

/** A policy's pattern and the path that it matched, from which variables are taken when needed. */
public record RouteMatch(Rule rule, PathPattern pattern, PathContainer path, Reach reach) {

  /** How far the policy applies, from least to most. */
  public enum Reach {
    EXCLUDED,
    /** The path is a health probe's, or the actuator's. */
    SPARED,
    FULL
  }

  public @Nullable String variable(String name) {
    PathPattern.PathMatchInfo info = pattern.matchAndExtract(path);
    return info == null ? null : info.getUriVariables().get(name);
  }
}
