package dev.slidegate.internal.call;

import dev.slidegate.internal.admission.Ending;
import org.jspecify.annotations.Nullable;

/**
 * What a rule's keys and expressions may look at.
 *
 * @param key the counted key, once that is known
 * @param ending how the call ended, once it has
 */
@SuppressWarnings("ArrayRecordComponent") // The arguments are read in place, and never compared.
public record Call(
    @Nullable Exchange exchange,
    @Nullable Object[] arguments,
    @Nullable String key,
    @Nullable Ending ending) {
  private static final Object[] NO_ARGUMENTS = {};

  public static Call of(@Nullable Exchange exchange, @Nullable Object[] arguments) {
    return new Call(exchange, arguments, null, null);
  }

  public static Call of(@Nullable Exchange exchange) {
    return of(exchange, NO_ARGUMENTS);
  }

  public Call withKey(String counted) {
    return new Call(exchange, arguments, counted, ending);
  }

  public Call endedBy(Ending end) {
    return new Call(exchange, arguments, key, end);
  }

  public boolean isExempt() {
    return exchange != null && exchange.isExempt();
  }
}
