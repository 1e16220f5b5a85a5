package dev.slidegate.internal.call;

import org.jspecify.annotations.Nullable;

/** What a rule's keys and expressions may look at. */
public final class Call {
  private static final Object[] NO_ARGUMENTS = {};

  final @Nullable Exchange exchange;
  final @Nullable Object[] arguments;
  final @Nullable String key;
  final @Nullable Ending ending;

  private Call(
      @Nullable Exchange exchange,
      @Nullable Object[] arguments,
      @Nullable String key,
      @Nullable Ending ending) {
    this.exchange = exchange;
    this.arguments = arguments;
    this.key = key;
    this.ending = ending;
  }

  public static Call of(@Nullable Exchange exchange, @Nullable Object[] arguments) {
    return new Call(exchange, arguments, null, null);
  }

  public static Call of(@Nullable Exchange exchange) {
    return of(exchange, NO_ARGUMENTS);
  }

  Call withKey(String counted) {
    return new Call(exchange, arguments, counted, ending);
  }

  Call endedBy(Ending end) {
    return new Call(exchange, arguments, key, end);
  }
}
