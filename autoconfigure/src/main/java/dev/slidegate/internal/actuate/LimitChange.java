package dev.slidegate.internal.actuate;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.PolicyDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What follows when a policy's limit goes from one to another. */
record LimitChange(Policy policy, Limit before, Limit after) {
  /** The windows in which every key would count from nothing. */
  List<String> newWindows() {
    return added().filter(rate -> !policy.hadWindow(rate)).map(Rate::window).toList();
  }

  /** Sentences on the counts, for after the change as well as before. */
  List<String> counts() {
    return added()
        .map(
            rate ->
                policy.hadWindow(rate)
                    ? "The window "
                        + rate.window()
                        + " comes back with what it counted earlier, and without the calls made since."
                    : "The window " + rate.window() + " is new and starts empty.")
        .toList();
  }

  /** Sentences on all that an operator might not expect. */
  List<String> warnings(PolicyDefinition definition) {
    List<String> warnings = new ArrayList<>();
    before.rates().stream()
        .filter(rate -> lacks(after, rate))
        .forEach(rate -> warnings.add(rate + " no longer applies."));
    if (before.hasPlaces() && !after.hasPlaces()) {
      warnings.add(before.concurrent() + " no longer applies.");
    }
    warnings.addAll(counts());
    if ((after.capacity() == 0 && !policy.settings().storage().credits())
        || (after.hasPlaces() && after.places() == 0)) {
      warnings.add("A limit of 0 refuses every call.");
    }
    if (definition.rule().lookup().limitFrom() != null) {
      warnings.add(
          "This policy looks each key's limit up, with limit-from. The change reaches only keys for which that finds none.");
    }
    if (!policy.settings().tiers().asWritten().isEmpty()) {
      warnings.add("Keys in a tier keep the tier's limit.");
    }
    return warnings;
  }

  private Stream<Rate> added() {
    return after.rates().stream().filter(rate -> lacks(before, rate));
  }

  private static boolean lacks(Limit limit, Rate rate) {
    return limit.rates().stream().noneMatch(each -> each.windowNanos() == rate.windowNanos());
  }
}
