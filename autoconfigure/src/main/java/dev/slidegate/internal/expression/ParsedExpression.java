package dev.slidegate.internal.expression;

import dev.slidegate.internal.call.Call;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A parsed expression: the variables that it names, and the way to its value. */
public record ParsedExpression(Set<String> variables, Variables.Reader reader) {

  public @Nullable Object value(Call call) {
    return reader.read(call);
  }

  public boolean isTrue(Call call) {
    if (value(call) instanceof Boolean truth) {
      return truth;
    }
    throw new IllegalStateException("The expression gave neither true nor false");
  }

  /** The value as a key or a tier. */
  public @Nullable String text(Call call) {
    Object value = value(call);
    return value instanceof String text ? text : Texts.of(value);
  }
}
