package dev.slidegate.internal.rule;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.text.Numbers;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** What a call costs: a fixed number, or the value of an expression. */
final class Costs {
  private static final Pattern DIGITS = Pattern.compile("\\s*\\d{1,100}\\s*");

  private Costs() {}

  static ToLongFunction<Call> parse(
      String text, String policy, Expressions expressions, Variables variables) {
    if (text.matches("[-+]?[\\d_,. ]+")) {
      long fixed = Numbers.parse(text, 0, Rate.MAX_COUNT);
      return call -> fixed;
    }
    ParsedExpression expression = expressions.parse(text, variables);
    return call -> {
      long cost = wholeOrNegative(expression.value(call));
      if (cost < 0) {
        throw new InvalidCostException(policy);
      }
      return cost;
    };
  }

  /** A number past a long comes out as the largest long, which no limit holds. */
  static long wholeOrNegative(@Nullable Object wrapped) {
    Object value = ObjectUtils.unwrapOptional(wrapped);
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    if (value instanceof String text) {
      return DIGITS.matcher(text).matches() ? wholeOrNegative(Double.valueOf(text)) : -1;
    }
    if (value instanceof Number number) {
      double amount = number.doubleValue(); // Exact far beyond the highest limit.
      return amount == Math.rint(amount) ? (long) amount : -1;
    }
    if (value == null) {
      return -1;
    }
    throw new IllegalStateException(
        "The expression gave a " + value.getClass().getName() + ", not a number");
  }
}
