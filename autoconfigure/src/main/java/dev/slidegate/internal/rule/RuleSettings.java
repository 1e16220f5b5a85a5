package dev.slidegate.internal.rule;

import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.text.Setting;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that are worked out anew for each call, as written. Null means the default. */
public record RuleSettings(
    @Nullable Setting key,
    @Nullable Setting cost,
    @Nullable Setting condition,
    @Nullable Setting count,
    @Nullable Setting tier) {

  public static final RuleSettings DEFAULTS = new RuleSettings(null, null, null, null, null);

  /** These settings, with an annotation's on top. */
  RuleSettings overriddenBy(RuleSettings top) {
    return new RuleSettings(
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

  @Nullable ParsedExpression tierExpression(Expressions expressions, Variables variables) {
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
