package dev.slidegate.internal.call;

import dev.slidegate.internal.registry.PolicySpec;
import org.jspecify.annotations.Nullable;

/** All that is known about a policy. It has a route if the filter applies it. */
public record Definition(PolicySpec spec, RuleText rule, @Nullable Route route) {}
