package dev.slidegate.internal.call;

import dev.slidegate.internal.admission.Ending;
import java.security.Principal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a rule's keys and expressions may look at.
 *
 * @param key the counted key, once that is known
 * @param ending how the call ended, once it has
 * @param routeVariables those of the policy's own pattern, if it has one
 */
@SuppressWarnings("ArrayRecordComponent") // The arguments are read in place, and never compared.
public record Call(
    @Nullable Exchange exchange,
    @Nullable Object[] arguments,
    @Nullable String key,
    @Nullable Ending ending,
    @Nullable Function<String, @Nullable String> routeVariables) {
  private static final Object[] NO_ARGUMENTS = {};

  public static Call of(@Nullable Exchange exchange, @Nullable Object[] arguments) {
    return new Call(exchange, arguments, null, null, null);
  }

  public static Call of(@Nullable Exchange exchange) {
    return of(exchange, NO_ARGUMENTS);
  }

  public Call withKey(String counted) {
    return new Call(exchange, arguments, counted, ending, routeVariables);
  }

  public Call endedBy(Ending end) {
    return new Call(exchange, arguments, key, end, routeVariables);
  }

  public boolean isExempt() {
    return exchange != null && exchange.isExempt();
  }

  public Call matching(Function<String, @Nullable String> variables) {
    return new Call(exchange, arguments, key, ending, variables);
  }

  /** The request's user or, outside a request, Spring Security's. */
  public @Nullable Principal principal() {
    return exchange != null ? exchange.principal() : CurrentUser.get();
  }

  public @Nullable String pathVariable(String name) {
    if (!(exchange instanceof HttpExchange http)) {
      return null;
    }
    String value = routeVariables != null ? routeVariables.apply(name) : http.pathVariable(name);
    return value == null ? null : http.usualPathValue(name, value);
  }

  public @Nullable String client() {
    return exchange == null ? null : exchange.client();
  }
}
