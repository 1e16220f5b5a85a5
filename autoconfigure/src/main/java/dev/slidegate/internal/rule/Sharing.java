package dev.slidegate.internal.rule;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.expression.WholeNumbers;
import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.text.Numbers;
import dev.slidegate.internal.text.Setting;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** {@code share-by} and {@code weight}: which share a call belongs to. */
final class Sharing {
  private final KeyForm form;
  private final ToIntFunction<Call> weight;

  Sharing(Setting shareBy, @Nullable Setting weight, Expressions expressions, Variables variables) {
    this.form = shareBy.read(text -> KeyForm.parse(text, expressions, variables));
    this.weight =
        weight == null ? call -> 1 : weight.read(text -> weight(text, expressions, variables));
  }

  /**
   * A number out of range counts as the nearest weight, and null as 1, since a client may have a
   * say in it.
   */
  private static ToIntFunction<Call> weight(
      String text, Expressions expressions, Variables variables) {
    if (text.matches("[-+]?[\\d_,. ]+")) {
      int fixed = (int) Numbers.parse(text, 1, Share.MAX_WEIGHT);
      return call -> fixed;
    }
    ParsedExpression expression = expressions.parse(text, variables);
    return call ->
        (int)
            Math.max(
                1,
                Math.min(
                    Share.MAX_WEIGHT, WholeNumbers.roundedUpOrNegative(expression.value(call))));
  }

  KeyForm form() {
    return form;
  }

  Share of(Call call) {
    return new Share(form.of(call), weight.applyAsInt(call), form.isSecret());
  }
}
