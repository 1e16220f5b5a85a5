package dev.slidegate.internal.config;

import dev.slidegate.internal.text.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The names of all policies and tiers, as the weakest source spells them, so that overriding a
 * policy renames no meter.
 */
final class Spellings {
  private final Map<String, String> policies = new LinkedHashMap<>();
  private final Map<String, PropertyName> tiers = new LinkedHashMap<>();

  /** Takes the names in order, from the strongest source to the weakest. */
  void note(PropertyName name, boolean fromEnvironment) {
    if (name.policy() != null) {
      policies.merge(
          Names.canonical(name.policy()),
          name.policy(),
          (earlier, later) -> fromEnvironment ? earlier : later);
    }
    if (name.tier() != null) {
      tiers.merge(name.identity(), name, (earlier, later) -> fromEnvironment ? earlier : later);
    }
  }

  PropertyName respell(PropertyName name) {
    return new PropertyName(
        name.policy() == null ? null : policies.get(Names.canonical(name.policy())),
        name.setting(),
        tiers.getOrDefault(name.identity(), name).tier());
  }

  /** Every property that there can be for these policies and tiers. */
  List<PropertyName> allProperties() {
    List<PropertyName> all = new ArrayList<>();
    PropertyName.GENERAL_SETTINGS.forEach(
        setting -> all.add(new PropertyName(null, setting, null)));
    for (String policy : policies.values()) {
      PropertyName.POLICY_SETTINGS.stream()
          .filter(setting -> !setting.equals("tiers"))
          .forEach(setting -> all.add(new PropertyName(policy, setting, null)));
    }
    tiers.values().forEach(tier -> all.add(respell(tier)));
    return all;
  }
}
