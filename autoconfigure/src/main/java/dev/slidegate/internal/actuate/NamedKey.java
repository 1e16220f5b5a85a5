package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The key that an operator names, as text or by a label from a listing.
 *
 * @param forms the key as counted, and any other text under which its calls may have been
 */
record NamedKey(LabelledKey key, List<LabelledKey> forms) {
  static NamedKey of(Limiter limiter, @Nullable String key, @Nullable String label) {
    if (key != null && label != null) {
      throw new SettingException("The request has both a key and a label", "Send one of them.");
    }
    return label != null ? listed(limiter.policy(), label) : named(limiter, key);
  }

  /** A blank key is more likely an unset shell variable than a wish for the shared key. */
  private static NamedKey named(Limiter limiter, @Nullable String key) {
    if (key == null || key.isBlank()) {
      throw new SettingException(
          "The key is missing",
          "Name it, as in ?key=203.0.113.7, or ?key=global for a policy with one shared window.");
    }
    return new NamedKey(
        limiter.labelled(key),
        Stream.concat(Stream.of(limiter.counted(key)), limiter.countedAnywhere(key).stream())
            .distinct()
            .map(form -> new LabelledKey(form, limiter.labelled(form).label()))
            .toList());
  }

  private static NamedKey listed(Policy policy, String label) {
    List<LabelledKey> keys = policy.listedAs(label);
    if (keys.size() != 1) {
      throw new SettingException(
              keys.isEmpty()
                  ? "is in no listing of policy " + policy.name() + " on this instance"
                  : "stands for " + keys.size() + " keys of policy " + policy.name(),
              "Send the key itself.")
          .at("label", label);
    }
    return new NamedKey(keys.get(0), keys);
  }

  /** The key's own text, which its account is kept under. */
  String text() {
    if (KeyDigests.isStandIn(key.key())) {
      throw new SettingException("does not tell the key's text", "Send the key itself.")
          .at("label", key.label());
    }
    return key.key();
  }

  @Override
  public String toString() {
    return "key " + SettingException.quote(key.label());
  }
}
