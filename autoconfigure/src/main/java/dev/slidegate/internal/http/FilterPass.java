package dev.slidegate.internal.http;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.http.route.ActuatorPaths;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.http.route.RouteTable;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.Rules;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.util.pattern.PathPatternParser;

/** The policies that the filter applies together, before or after authentication. */
public final class FilterPass {
  private final boolean empty;
  private final SingletonSupplier<RouteTable> table;

  /**
   * The web framework's parser does not exist yet when filters are made, so it is asked for later.
   */
  public FilterPass(
      List<Rules.Routed> routes, Supplier<PathPatternParser> parser, ActuatorPaths actuator) {
    // A bad pattern stops the start.
    var unused = new RouteTable(routes, PathPatternParser.defaultInstance, actuator);
    this.empty = routes.isEmpty();
    this.table = SingletonSupplier.of(() -> new RouteTable(routes, parser.get(), actuator));
  }

  public boolean isEmpty() {
    return empty;
  }

  public List<RouteMatch> match(IncomingExchange exchange) {
    return empty ? List.of() : table.obtain().matchAll(exchange.method(), exchange.spellings());
  }

  /**
   * What a request owes the policies that it has not met before, as it may have ahead of a forward.
   * A password is checked on any path, so no spared request may guess one uncounted.
   */
  public static Charges charges(IncomingExchange exchange, List<RouteMatch> matches) {
    Charges charges = new Charges(matches.size());
    boolean preflight = exchange.isPreflight();
    for (RouteMatch match : matches) {
      Rule rule = match.rule();
      boolean spared = preflight || match.reach() == RouteMatch.Reach.SPARED;
      if (exchange.state().meet(rule.policy())
          && match.reach() != RouteMatch.Reach.EXCLUDED
          && (!spared
              || (rule.awaitsEnding() && exchange.header(HttpHeaders.AUTHORIZATION) != null))) {
        charges.add(rule, Call.of(exchange).matching(match::variable), spared);
      }
    }
    return charges;
  }
}
