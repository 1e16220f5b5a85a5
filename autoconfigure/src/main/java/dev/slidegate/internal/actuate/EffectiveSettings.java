package dev.slidegate.internal.actuate;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Burst;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.RefusalSettings;
import dev.slidegate.internal.rule.RuleSettings;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.waiting.WaitSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The settings that bear on a policy, other than its limit and mode, as the YAML would spell them.
 */
final class EffectiveSettings {
  private EffectiveSettings() {}

  /** Takes the settings as last configured, since a refresh can replace the definition's tiers. */
  static Map<String, String> of(
      PolicyDefinition definition, PolicySettings spec, List<String> keys) {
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
    settings.put("key", keys.isEmpty() ? text(rule.key(), "global") : String.join(" or ", keys));
    settings.put("cost", text(rule.cost(), "1"));
    settings.put("count", text(rule.count(), "all"));
    putIfSet(settings, "final-cost", rule.finalCost());
    putIfSet(settings, "condition", rule.condition());
    putIfSet(settings, "share-by", rule.shareBy());
    putIfSet(settings, "weight", rule.weight());
    putIfSet(settings, "limit-from", rule.lookup().limitFrom());
    putIfSet(settings, "zone", rule.lookup().zone());
    putIfSet(settings, "billing-day", rule.lookup().billingDay());
    putIfSet(settings, "tier", rule.lookup().tier());
    spec.tiers()
        .asWritten()
        .forEach((tier, limit) -> settings.put("tiers." + tier, limit.toString()));
    WaitSettings waiting = spec.waiting();
    settings.put("max-wait", Durations.format(waiting.maxWaitNanos()));
    if (waiting.maxWaitNanos() > 0) {
      settings.put("max-queue", Integer.toString(waiting.maxQueue()));
      settings.put("max-blocked-threads", Integer.toString(waiting.maxBlockedThreads()));
    }
    putPerKey(settings, spec.perKey(), spec.limit().hasPlaces());
    if (definition.route() != null) {
      settings.put(
          "after-authentication", Boolean.toString(definition.route().afterAuthentication()));
    }
    if (definition.outbound() != null) {
      settings.put("outbound", "true");
      settings.put("max-pause", Durations.format(definition.outbound().maxPause().toNanos()));
    }
    RefusalSettings refusal = definition.refusal();
    if (refusal.status() != RefusalSettings.DEFAULT.status()) {
      settings.put("status", Integer.toString(refusal.status()));
    }
    if (refusal.message() != null) {
      settings.put("message", refusal.message());
    }
    if (spec.storage().kind() != StoreKind.MEMORY) {
      settings.put("on-store-failure", Names.of(spec.storage().onFailure()));
      if (spec.storage().credits()) {
        settings.put("credits", "true");
      }
      if (spec.storage().historyDays() > 0) {
        settings.put("history", spec.storage().historyDays() + "d");
      }
      if (spec.storage().prefetch() > 0) {
        settings.put("prefetch", Integer.toString(spec.storage().prefetch()));
      }
    }
    return settings;
  }

  private static void putPerKey(
      Map<String, String> settings, PerKeySettings perKey, boolean concurrent) {
    if (concurrent || perKey.maxHoldNanos() != PerKeySettings.DEFAULT.maxHoldNanos()) {
      settings.put("max-hold", Durations.format(perKey.maxHoldNanos()));
    }
    PerKeySettings.Ban ban = perKey.ban();
    if (ban != null) {
      settings.put("ban-after", ban.after().toString());
      settings.put("ban-for", Durations.format(ban.forNanos()));
    }
    if (!perKey.notifyAt().isEmpty()) {
      settings.put(
          "notify-at",
          perKey.notifyAt().stream()
              .map(percent -> percent + "%")
              .collect(Collectors.joining(", ")));
    }
    if (perKey.showKeys()) {
      settings.put("show-keys", "true");
    }
  }

  private static void putIfSet(
      Map<String, String> settings, String name, @Nullable Setting setting) {
    if (setting != null) {
      settings.put(name, setting.text());
    }
  }

  private static String text(@Nullable Setting setting, String otherwise) {
    return setting == null ? otherwise : setting.text();
  }
}
