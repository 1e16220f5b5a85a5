package dev.slidegate.internal.rule;

import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.text.Setting;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that are worked out anew for each call, as written. Null means the default. */
public record RuleSettings(
    @Nullable Setting key,
    @Nullable Setting cost,
    @Nullable Setting finalCost,
    @Nullable Setting condition,
    @Nullable Setting count,
    @Nullable Setting shareBy,
    @Nullable Setting weight,
    LookupSettings lookup) {

  public static final RuleSettings DEFAULTS = ofAnnotation(null, null, null, null, null);

  /** Those that an annotation can set. */
  public static RuleSettings ofAnnotation(
      @Nullable Setting key,
      @Nullable Setting cost,
      @Nullable Setting finalCost,
      @Nullable Setting condition,
      @Nullable Setting shareBy) {
    return new RuleSettings(
        key, cost, finalCost, condition, null, shareBy, null, LookupSettings.NONE);
  }

  /** These settings, with an annotation's on top. */
  RuleSettings overriddenBy(RuleSettings top) {
    return new RuleSettings(
        top.key != null ? top.key : key,
        top.cost != null ? top.cost : cost,
        top.finalCost != null ? top.finalCost : finalCost,
        top.condition != null ? top.condition : condition,
        count,
        top.shareBy != null ? top.shareBy : shareBy,
        weight,
        lookup);
  }

  KeyForm keyForm(Expressions expressions, Variables variables) {
    return key == null
        ? KeyForm.GLOBAL
        : key.read(form -> KeyForm.parse(form, expressions, variables));
  }

  /** Those that are set. */
  public Stream<Setting> settings() {
    return Stream.concat(
        Stream.of(key, cost, finalCost, condition, count, shareBy, weight)
            .flatMap(Stream::ofNullable),
        lookup.settings());
  }

  public boolean mentionsPrincipal() {
    return settings().anyMatch(setting -> KeyForm.mentionsPrincipal(setting.text()));
  }
}
