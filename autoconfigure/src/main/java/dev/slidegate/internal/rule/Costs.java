package dev.slidegate.internal.rule;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.expression.WholeNumbers;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.text.Numbers;
import java.util.function.ToLongFunction;
import org.springframework.util.ObjectUtils;

/** What a call costs: a fixed number, or the value of an expression. */
final class Costs {

  private Costs() {}

  static ToLongFunction<Call> parse(
      String text, String policy, Expressions expressions, Variables variables) {
    if (text.matches("[-+]?[\\d_,. ]+")) {
      long fixed = Numbers.parse(text, 0, Rate.MAX_COUNT);
      return call -> fixed;
    }
    ParsedExpression expression = expressions.parse(text, variables);
    return call -> {
      Object value = ObjectUtils.unwrapOptional(expression.value(call));
      // Text is what a client sent, and a fraction there is its mistake.
      long cost =
          value instanceof String
              ? WholeNumbers.orNegative(value)
              : WholeNumbers.roundedUpOrNegative(value);
      if (cost < 0) {
        throw new InvalidCostException(policy);
      }
      return cost;
    };
  }
}
