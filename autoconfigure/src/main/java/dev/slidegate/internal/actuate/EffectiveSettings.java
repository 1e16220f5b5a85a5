package dev.slidegate.internal.actuate;

import dev.slidegate.internal.call.Definition;
import dev.slidegate.internal.call.RuleText;
import dev.slidegate.internal.call.Setting;
import dev.slidegate.internal.registry.PolicySpec;
import dev.slidegate.internal.registry.StoreKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.window.Algorithm;
import dev.slidegate.internal.window.Burst;
import dev.slidegate.internal.window.Shape;
import dev.slidegate.internal.window.Spans;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings that bear on a policy and cannot change live, as the YAML would spell them. */
final class EffectiveSettings {
  private EffectiveSettings() {}

  static Map<String, String> of(Definition definition) {
    PolicySpec spec = definition.spec();
    Shape shape = spec.shape();
    RuleText rule = definition.rule();
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("algorithm", Names.of(shape.algorithm()));
    if (shape.algorithm() == Algorithm.SLIDING_WINDOW) {
      settings.put("sub-windows", Integer.toString(shape.subWindows()));
    }
    if (!shape.burst().equals(Burst.DEFAULT)) {
      settings.put("burst", shape.burst().toString());
    }
    settings.put("key", text(rule.key(), "global"));
    settings.put("cost", text(rule.cost(), "1"));
    settings.put("count", text(rule.count(), "all"));
    if (rule.condition() != null) {
      settings.put("condition", rule.condition().text());
    }
    if (rule.tier() != null) {
      settings.put("tier", rule.tier().text());
    }
    spec.tiers().forEach((tier, limit) -> settings.put("tiers." + tier, limit.toString()));
    PolicySpec.Patience patience = spec.patience();
    settings.put("max-wait", Spans.format(patience.maxWaitNanos()));
    if (patience.maxWaitNanos() > 0) {
      settings.put("max-queue", Integer.toString(patience.maxQueue()));
      settings.put("max-blocked-threads", Integer.toString(patience.maxBlockedThreads()));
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
