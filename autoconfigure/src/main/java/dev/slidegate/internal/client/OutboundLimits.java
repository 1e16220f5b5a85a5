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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.pattern.PathPatternParser;

/** The policies that have {@code hosts}, and the way from a request to its charges. */
public final class OutboundLimits {
  private final List<Destination> destinations;
  private final Registry registry;

  private record Destination(OutboundSettings settings, RouteTable routes) {}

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

  /** Null if no policy applies to the request. */
  @Nullable OutboundCall prepare(OutgoingExchange exchange) {
    Charges charges = new Charges();
    Map<Policy, Duration> maxPauses = new HashMap<>();
    for (Destination destination : destinations) {
      if (destination.settings.hosts().stream().anyMatch(exchange::goesTo)) {
        for (RouteMatch match : destination.routes.match(exchange.method(), exchange.spellings())) {
          charges.add(match.rule(), Call.of(exchange).matching(match::variable));
          maxPauses.put(match.rule().policy(), destination.settings.maxPause());
        }
      }
    }
    return maxPauses.isEmpty() ? null : new OutboundCall(exchange, charges, maxPauses, registry);
  }
}
