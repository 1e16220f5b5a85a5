package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.admission.Settlement;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.expression.WholeNumbers;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** {@code count} and {@code final-cost}: what a call comes to once it has ended. */
final class FinalCosts {
  private final String policy;

  /** Whether an ended call keeps its permits. Null if every call does. */
  private final @Nullable Predicate<Call> keeps;

  private final @Nullable ParsedExpression finalCost;
  private final boolean mayWait;
  private final RecurringWarning failed;

  FinalCosts(Policy policy, RuleSettings text, Expressions expressions, Variables variables) {
    Variables atEnd = variables.forCount();
    this.policy = policy.name();
    this.keeps =
        text.count() == null ? null : text.count().read(count -> keeps(count, expressions, atEnd));
    this.finalCost =
        text.finalCost() == null
            ? null
            : text.finalCost().read(cost -> expressions.parse(cost, atEnd));
    this.mayWait = policy.settings().waiting().maxWaitNanos() > 0;
    this.failed = new RecurringWarning(FinalCosts.class, policy::nowNanos);
  }

  private static Predicate<Call> keeps(String count, Expressions expressions, Variables atEnd) {
    if (KeyForm.isExpression(count)) {
      return expressions.parse(count, atEnd)::isTrue;
    }
    if (count.equalsIgnoreCase("failures")) {
      return call -> Objects.requireNonNull(call.ending()).outcome() != Ending.Outcome.SUCCESS;
    }
    throw new SettingException(
        "is no way to count",
        Names.suggest(count, List.of("all", "failures"))
            + " Or write an expression, such as \"#status == 401\".");
  }

  boolean countsSomeEndingsOnly() {
    return keeps != null;
  }

  /** Has the charge last until its call ends, if anything depends on that. */
  Charge applyTo(Charge charge, Call call, boolean onlyFailedSignIn) {
    long estimate = charge.cost();
    if (keeps == null && finalCost == null) {
      if (charge.limit().hasPlaces()) {
        return charge.until(CallKind.OPEN, null);
      }
      // The limit may gain a concurrent part while the call waits.
      return mayWait
          ? charge.until(CallKind.INSTANT, new Settlement(ending -> estimate, false))
          : charge;
    }
    return charge.until(
        finalCost == null ? CallKind.OPEN : CallKind.ESTIMATED,
        new Settlement(
            ending ->
                onlyFailedSignIn && ending.outcome() != Ending.Outcome.FAILED_SIGN_IN
                    ? 0
                    : cost(call, ending, estimate),
            keeps != null));
  }

  boolean readsResult() {
    return finalCost != null && finalCost.variables().contains("result");
  }

  /** For a stream's element or an unfinished response, which need not have what is asked for. */
  @Nullable Object answerOrNull(Call call) {
    try {
      return answer(call);
    } catch (RuntimeException e) {
      return null;
    }
  }

  private @Nullable Object answer(Call call) {
    return finalCost == null ? null : ObjectUtils.unwrapOptional(finalCost.value(call));
  }

  /** Such a response is whole. It tells of the exception, and was not cut off by it. */
  private static boolean isAnsweredAsFailure(Ending ending) {
    return ending.status() != null && ending.outcome() != Ending.Outcome.SUCCESS;
  }

  /** What fails here keeps the estimate, since the call has already been answered. */
  private long cost(Call call, Ending ending, long estimate) {
    StreamCosts stream = ending.result() instanceof StreamCosts costs ? costs : null;
    Call ended = call.endedBy(stream == null ? ending : ending.withResult(stream.last()));
    String setting = "count";
    try {
      if (keeps != null && (ending.outcome() == Ending.Outcome.REFUSED || !keeps.test(ended))) {
        return 0;
      }
      setting = "final-cost";
      boolean cutOff = ending.exception() != null;
      Object value = stream == null ? null : stream.lastAnswer(this);
      if (value == null && !cutOff) {
        value = answer(ended);
      } else if (value == null
          && !readsResult()
          && call.exchange() != null
          && !isAnsweredAsFailure(ending)) {
        value = answerOrNull(ended);
      }
      long cost = value == null ? estimate : WholeNumbers.roundedUpOrNegative(value);
      if (cost < 0 || cost > Rate.MAX_COUNT) {
        throw new IllegalStateException("It gave no number from 0 to " + Rate.MAX_COUNT);
      }
      return cutOff ? Math.max(estimate, cost) : cost;
    } catch (RuntimeException e) {
      failed.log(Rule.failed(policy, setting) + ". Such calls stay counted at their cost.", e);
      return estimate;
    }
  }
}
