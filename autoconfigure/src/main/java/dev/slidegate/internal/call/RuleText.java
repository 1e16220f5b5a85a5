package dev.slidegate.internal.call;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that are worked out anew for each call, as written. Null means the default. */
public record RuleText(
    @Nullable Setting key,
    @Nullable Setting cost,
    @Nullable Setting condition,
    @Nullable Setting count,
    @Nullable Setting tier) {

  public static final RuleText DEFAULTS = new RuleText(null, null, null, null, null);

  /** These settings, with an annotation's on top. */
  RuleText overriddenBy(RuleText top) {
    return new RuleText(
        top.key != null ? top.key : key,
        top.cost != null ? top.cost : cost,
        top.condition != null ? top.condition : condition,
        count,
        tier);
  }

  KeyForm keyForm(Expressions expressions, Variables variables) {
    return key == null
        ? KeyForm.GLOBAL
        : key.read(form -> KeyForm.parse(form, expressions, variables));
  }

  @Nullable Formula tierFormula(Expressions expressions, Variables variables) {
    return tier == null
        ? null
        : tier.read(choice -> expressions.parse(choice, variables.forTier()));
  }

  /** Those that are set. */
  public Stream<Setting> settings() {
    return Stream.of(key, cost, condition, count, tier).flatMap(Stream::ofNullable);
  }

  public boolean mentionsPrincipal() {
    return settings().anyMatch(setting -> KeyForm.mentionsPrincipal(setting.text()));
  }
}
