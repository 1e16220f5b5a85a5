package dev.slidegate.internal.http;

import dev.slidegate.internal.rule.Rules;
import java.util.List;

/** Where the filter stands. The last two are one pass, which each request makes at one of them. */
public enum FilterStage {
  BEFORE_SECURITY,
  /** For a request whose user is known by then. */
  AFTER_SECURITY,
  /** For the others, whom a filter of the application's own may have signed in since. */
  LAST;

  public List<Rules.Routed> routes(Rules rules) {
    return rules.routes().stream()
        .filter(routed -> routed.route().afterAuthentication() == (this != BEFORE_SECURITY))
        .toList();
  }
}
