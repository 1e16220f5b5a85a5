package dev.slidegate.internal.actuate;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.RuleSettings;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.waiting.WaitSettings;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings that bear on a policy and cannot change live, as the YAML would spell them. */
final class EffectiveSettings {
  private EffectiveSettings() {}

  static Map<String, String> of(PolicyDefinition definition) {
    PolicySettings spec = definition.settings();
    AlgorithmSettings counting = spec.algorithm();
    RuleSettings rule = definition.rule();
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("algorithm", Names.of(counting.algorithm()));
    if (counting.algorithm() == Algorithm.SLIDING_WINDOW) {
      settings.put("sub-windows", Integer.toString(counting.subWindows()));
    }
    if (!counting.burst().equals(Burst.DEFAULT)) {
      settings.put("burst", counting.burst().toString());
    }
    settings.put("key", text(rule.key(), "global"));
    settings.put("cost", text(rule.cost(), "1"));
    settings.put("count", text(rule.count(), "all"));
    if (rule.condition() != null) {
      settings.put("condition", rule.condition().text());
    }
    if (rule.lookup().tier() != null) {
      settings.put("tier", rule.lookup().tier().text());
    }
    spec.tiers()
        .asWritten()
        .forEach((tier, limit) -> settings.put("tiers." + tier, limit.toString()));
    WaitSettings waiting = spec.waiting();
    settings.put("max-wait", Durations.format(waiting.maxWaitNanos()));
    if (waiting.maxWaitNanos() > 0) {
      settings.put("max-queue", Integer.toString(waiting.maxQueue()));
      settings.put("max-blocked-threads", Integer.toString(waiting.maxBlockedThreads()));
    }
    if (definition.route() != null) {
      settings.put(
          "after-authentication", Boolean.toString(definition.route().afterAuthentication()));
    }
    if (spec.storage().kind() == StoreKind.REDIS) {
      settings.put("on-store-failure", Names.of(spec.storage().onFailure()));
    }
    return settings;
  }

  private static String text(@Nullable Setting setting, String otherwise) {
    return setting == null ? otherwise : setting.text();
  }
}
