package dev.slidegate.internal.rule;

import dev.slidegate.internal.policy.PolicySettings;
import org.jspecify.annotations.Nullable;

/** All that is known about a policy. It has a route if the filter applies it. */
public record PolicyDefinition(
    PolicySettings settings,
    RuleSettings rule,
    @Nullable Route route,
    @Nullable OutboundSettings outbound,
    RefusalSettings refusal) {

  public PolicyDefinition(PolicySettings settings, RuleSettings rule, @Nullable Route route) {
    this(settings, rule, route, null, RefusalSettings.DEFAULT);
  }
}
