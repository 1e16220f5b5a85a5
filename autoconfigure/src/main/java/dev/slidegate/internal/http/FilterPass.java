package dev.slidegate.internal.http;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.http.route.ActuatorPaths;
import dev.slidegate.internal.http.route.PathSpelling;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.http.route.RouteTable;
import dev.slidegate.internal.http.route.VersionSpellings;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.Rules;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.util.pattern.PathPatternParser;

/** The policies that the filter applies together, before or after authentication. */
public final class FilterPass {
  private static final Log LOG = LogFactory.getLog(FilterPass.class);

  private final boolean empty;
  private final SingletonSupplier<RouteTable> table;
  private final SingletonSupplier<Optional<Versions>> versions;
  private final Set<Policy> warned = ConcurrentHashMap.newKeySet();

  private record Versions(ApiVersions source, VersionSpellings spellings) {
    List<PathSpelling> of(IncomingExchange exchange) {
      String requested;
      try {
        requested = source.requested(exchange);
      } catch (RuntimeException none) {
        requested = null;
      }
      return requested == null
          ? exchange.spellings()
          : spellings.add(exchange.spellings(), requested);
    }
  }

  /**
   * The web framework does not exist yet when filters are made, so its parts are asked for later.
   */
  public FilterPass(
      List<Rules.Routed> routes,
      ActuatorPaths actuator,
      Supplier<PathPatternParser> parser,
      Supplier<@Nullable ApiVersions> apiVersions) {
    // A bad pattern stops the start.
    var unused = new RouteTable(routes, PathPatternParser.defaultInstance, actuator);
    this.empty = routes.isEmpty();
    this.table = SingletonSupplier.of(() -> new RouteTable(routes, parser.get(), actuator));
    this.versions =
        SingletonSupplier.of(
            () ->
                Optional.ofNullable(apiVersions.get())
                    .map(
                        source ->
                            new Versions(source, new VersionSpellings(routes, source::parse))));
  }

  /** Asks for those parts now, so that no request has to wait for another that does. */
  public void prepare() {
    table.obtain();
    versions.obtain();
  }

  public boolean isEmpty() {
    return empty;
  }

  public List<RouteMatch> match(IncomingExchange exchange) {
    if (empty) {
      return List.of();
    }
    Versions versioned = versions.obtain().orElse(null);
    return table
        .obtain()
        .match(
            exchange.method(), versioned == null ? exchange.spellings() : versioned.of(exchange));
  }

  /**
   * What a request owes the policies that it has not met before, as it may have ahead of a forward.
   * A password is checked on any path, so no spared request may guess one uncounted.
   */
  public static Charges charges(IncomingExchange exchange, List<RouteMatch> matches) {
    Charges charges = new Charges();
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

  /** The pattern by which the policy that speaks for a refusal applied. */
  public static String refusingPattern(Admission refusal, List<RouteMatch> matches) {
    Policy policy = refusal.decisiveCharge().policy();
    return matches.stream()
        .filter(match -> match.rule().policy() == policy)
        .findFirst()
        .orElseThrow()
        .pattern()
        .getPatternString();
  }

  /** Warns if a request that was left to the last stage succeeded without getting there. */
  public void checkReachedLastStage(
      IncomingExchange exchange, List<RouteMatch> matches, int status) {
    for (RouteMatch match : matches) {
      Policy policy = match.rule().policy();
      if (status / 100 == 2
          && match.reach() == RouteMatch.Reach.FULL
          && !exchange.isPreflight()
          && !exchange.state().hasMet(policy)
          && warned.add(policy)) {
        LOG.warn(
            "Policy "
                + policy.name()
                + " did not see a request for "
                + match.pattern()
                + ": nobody was signed in, and a filter answered it before all filters had run. To limit such requests, add a policy with key: ip. This is logged once.");
      }
    }
  }
}
