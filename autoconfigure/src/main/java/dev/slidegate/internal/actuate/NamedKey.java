package dev.slidegate.internal.actuate;

import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.figures.FiguresView;
import dev.slidegate.internal.figures.Tally;
import dev.slidegate.internal.policy.LabelledKey;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicyFigures;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The key that an operator names, as text or by a label from a listing.
 *
 * @param forms the key as counted, and any other text under which its calls may have been
 */
record NamedKey(LabelledKey key, List<LabelledKey> forms) {

  static NamedKey of(
      Limiter limiter,
      @Nullable String key,
      @Nullable String label,
      Supplier<FiguresView> figures) {
    requireOne(key, label);
    return label != null
        ? listed(limiter.policy(), figures.get(), label)
        : named(limiter, Objects.requireNonNull(key));
  }

  /** A blank key is more likely an unset shell variable than a wish for the shared key. */
  static void requireOne(@Nullable String key, @Nullable String label) {
    if (key != null && label != null) {
      throw new SettingException("The request has both a key and a label", "Send one of them.");
    }
    if (label == null && (key == null || key.isBlank())) {
      throw new SettingException(
          "The key is missing",
          "Name it, as in ?key=203.0.113.7, or ?key=global for a policy with one shared window.");
    }
  }

  private static NamedKey named(Limiter limiter, String key) {
    return new NamedKey(
        limiter.labelled(key),
        Stream.concat(Stream.of(limiter.counted(key)), limiter.countedAnywhere(key).stream())
            .distinct()
            .map(form -> new LabelledKey(form, limiter.labelled(form).label()))
            .toList());
  }

  /** What this instance lists comes first, since it knows the key's own text. */
  static List<LabelledKey> listedLately(Policy policy, FiguresView figures, String label) {
    List<LabelledKey> own = policy.listedAs(label);
    return own.isEmpty()
        ? refused(policy, figures.recent(PolicyFigures.nameOf(policy), null), label)
        : own;
  }

  private static List<LabelledKey> refused(Policy policy, Map<Long, Tally> minutes, String label) {
    return minutes.values().stream()
        .flatMap(tally -> tally.keys().stream())
        .filter(key -> key.label().equals(label))
        .map(key -> new LabelledKey(key.id().isEmpty() ? label : policy.keyOf(key.id()), label))
        .distinct()
        .toList();
  }

  private static NamedKey listed(Policy policy, FiguresView figures, String label) {
    List<LabelledKey> keys = listedLately(policy, figures, label);
    if (keys.isEmpty()) {
      keys = refused(policy, figures.history(PolicyFigures.nameOf(policy), 24 * 60), label);
    }
    if (keys.size() != 1) {
      throw new SettingException(
              keys.isEmpty()
                  ? "is in no listing of policy "
                      + policy.name()
                      + (policy.isRemote() ? "" : " on this instance")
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
