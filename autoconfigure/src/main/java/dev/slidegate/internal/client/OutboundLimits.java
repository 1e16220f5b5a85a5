package dev.slidegate.internal.client;

import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.http.route.RouteMatch;
import dev.slidegate.internal.http.route.RouteTable;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Charges;
import dev.slidegate.internal.rule.OutboundSettings;
import dev.slidegate.internal.rule.Rules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.pattern.PathPatternParser;

/** The policies that have {@code hosts}, and the way from a request to its charges. */
public final class OutboundLimits {
  private final List<Destination> destinations;
  private final Registry registry;

  private record Destination(OutboundSettings settings, RouteTable routes) {
    @Nullable OutgoingExchange among(OutgoingExchange[] names) {
      return Stream.of(names)
          .filter(name -> settings.hosts().stream().anyMatch(name::goesTo))
          .findFirst()
          .orElse(null);
    }
  }

  public OutboundLimits(Rules rules) {
    this.registry = rules.registry();
    this.destinations =
        rules.outboundRoutes().stream()
            .map(
                routed ->
                    new Destination(
                        Objects.requireNonNull(rules.definition(routed.rule().policy()).outbound()),
                        new RouteTable(List.of(routed), PathPatternParser.defaultInstance)))
            .toList();
  }

  /** Takes a request under each name of its host. Null if no policy applies to it. */
  @Nullable OutboundCall prepare(OutgoingExchange... names) {
    Charges charges = new Charges();
    Map<Policy, Duration> maxPauses = new HashMap<>();
    List<OutgoingExchange> seen = new ArrayList<>(1);
    for (Destination destination : destinations) {
      OutgoingExchange exchange = destination.among(names);
      if (exchange == null) {
        continue;
      }
      for (RouteMatch match : destination.routes.match(exchange.method(), exchange.spellings())) {
        if (match.reach() == RouteMatch.Reach.FULL) {
          OutgoingExchange own = exchange.under(match.pattern());
          seen.add(own);
          charges.add(match.rule(), Call.of(own).matching(match::variable));
          maxPauses.put(match.rule().policy(), destination.settings.maxPause());
        }
      }
    }
    return seen.isEmpty() ? null : new OutboundCall(seen, charges, maxPauses, registry);
  }

  boolean isEmpty() {
    return destinations.isEmpty();
  }
}
