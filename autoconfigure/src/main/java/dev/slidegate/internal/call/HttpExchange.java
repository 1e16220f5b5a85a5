package dev.slidegate.internal.call;

import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.admission.Ending.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What only an HTTP request has. The defaults are those of a request that the application sends.
 */
public interface HttpExchange extends Exchange {
  /**
   * How a request ended.
   *
   * @param status null if the client left before there was one
   * @param refused whether Slidegate refused the request further on
   */
  static Ending ending(@Nullable Integer status, @Nullable Throwable exception, boolean refused) {
    boolean success = status != null ? status / 100 == 2 : exception == null;
    Outcome failure = status != null && status == 401 ? Outcome.FAILED_SIGN_IN : Outcome.FAILURE;
    return new Ending(
        refused ? Outcome.REFUSED : success ? Outcome.SUCCESS : failure, status, null, exception);
  }

  @Override
  String client();

  String method();

  /** Where the application sends the request. Null for one that it receives. */
  default @Nullable String host() {
    return null;
  }

  /**
   * The method and the URI template of a request that the application sends. Null for one that it
   * receives.
   */
  default @Nullable String route() {
    return null;
  }

  @Nullable String param(String name);

  String path();

  /** A variable of the handler's pattern. */
  default @Nullable String pathVariable(String name) {
    return null;
  }

  /**
   * The usual spelling of a path variable's value, if the handler takes it as a number or a UUID.
   */
  default String usualPathValue(String name, String value) {
    return value;
  }
}
