package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A policy as one filter route or one annotation applies it: it turns a call into a charge. */
public final class Rule {
  private static final Log LOG = LogFactory.getLog(Rule.class);

  private final Policy policy;
  private final KeyForm key;
  private final ToLongFunction<Call> cost;
  private final @Nullable ParsedExpression condition;
  private final @Nullable ParsedExpression tier;

  /** Whether an ended call keeps its permits. Null if every call does. */
  private final @Nullable Predicate<Call> keeps;

  private final AtomicBoolean warned = new AtomicBoolean();

  Rule(Policy policy, RuleSettings text, Expressions expressions, Variables variables) {
    this.policy = policy;
    this.key = text.keyForm(expressions, variables);
    this.cost =
        text.cost() == null
            ? call -> 1
            : text.cost()
                .read(amount -> Costs.parse(amount, policy.name(), expressions, variables));
    this.condition =
        text.condition() == null
            ? null
            : text.condition().read(test -> expressions.parse(test, variables));
    this.tier = text.tierExpression(expressions, variables);
    this.keeps =
        text.count() == null
            ? null
            : text.count().read(count -> keeps(count, expressions, variables));
  }

  private static Predicate<Call> keeps(String count, Expressions expressions, Variables variables) {
    if (KeyForm.isExpression(count)) {
      return expressions.parse(count, variables.forCount())::isTrue;
    }
    if (count.equalsIgnoreCase("failures")) {
      return call -> !Objects.requireNonNull(call.ending()).isSuccess();
    }
    throw new SettingException(
        "is no way to count",
        Names.suggest(count, List.of("all", "failures"))
            + " Or write an expression, such as \"#status == 401\".");
  }

  public Policy policy() {
    return policy;
  }

  public KeyForm key() {
    return key;
  }

  /** What the call owes, or null if the policy does not apply to it. */
  @Nullable Charge charge(Call call, boolean onlyFailedSignIn) {
    Mode mode = policy.settings().mode();
    if (mode == Mode.OFF || call.isExempt()) {
      return null;
    }
    String setting = "condition";
    try {
      if (condition != null && !condition.isTrue(call)) {
        return null;
      }
      setting = "key";
      String counted = key.of(call);
      setting = "tier";
      String tierName = tier == null ? null : tier.text(call.withKey(counted));
      setting = "cost";
      long permits = cost.applyAsLong(call);
      Charge charge = Charge.of(policy, counted, key.isSecret(), tierName, permits);
      return keeps == null
          ? charge
          : charge.until(
              CallKind.OPEN,
              ending ->
                  (onlyFailedSignIn && !ending.isFailedSignIn()) || givesBack(call, ending)
                      ? 0
                      : permits);
    } catch (RuntimeException e) {
      if (mode == Mode.SHADOW) {
        warnOnce(setting, "The policy is in shadow mode, so such calls are skipped.", e);
        return null;
      }
      throw e instanceof InvalidCostException ? e : failure(policy.name(), setting, e);
    }
  }

  /** Whether the policy counts only certain endings, as one for failed logins does. */
  public boolean awaitsEnding() {
    return keeps != null;
  }

  /** An expression that fails here keeps the permits, since the call has already been answered. */
  private boolean givesBack(Call call, Ending ending) {
    try {
      return keeps != null && (ending.refused() || !keeps.test(call.endedBy(ending)));
    } catch (RuntimeException e) {
      warnOnce("count", "Such calls stay counted.", e);
      return false;
    }
  }

  static IllegalStateException failure(String policy, String setting, RuntimeException cause) {
    return new IllegalStateException(failed(policy, setting), cause);
  }

  private static String failed(String policy, String setting) {
    return "Could not work out the " + setting + " of rate limit policy " + policy;
  }

  private void warnOnce(String setting, String consequence, RuntimeException cause) {
    if (!warned.getAndSet(true)) {
      LOG.warn(
          failed(policy.name(), setting) + ". " + consequence + " This is logged once.", cause);
    }
  }
}
