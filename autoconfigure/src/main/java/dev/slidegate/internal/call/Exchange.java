package dev.slidegate.internal.call;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.policy.Policy;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP request that a call belongs to, without the API of any web stack. The defaults are those
 * of a request that the application sends.
 */
public interface Exchange {

  /** What expressions see as {@code #request}. */
  Object request();

  /** What expressions see as {@code #response}. */
  default @Nullable Object response() {
    return null;
  }

  /** The client's IPv4 address or IPv6 subnet. */
  String client();

  default boolean isExempt() {
    return false;
  }

  default @Nullable Principal principal() {
    return CurrentUser.get();
  }

  String method();

  /** Where the application sends the request. Null for one that it receives. */
  default @Nullable String host() {
    return null;
  }

  @Nullable String header(String name);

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

  /** Whether this method is the request's handler, rather than something that it calls. */
  default boolean isHandledBy(Method method) {
    return false;
  }

  /** Notes that the request meets a policy, and says if an earlier dispatch of it already did. */
  default boolean repeats(Policy policy) {
    return false;
  }

  /** Shows an admission in the response's headers. */
  default void report(Admission admission) {}

  /** Has a listener told how the request ended, and says whether that is possible. */
  default boolean onEnd(Consumer<Ending> listener) {
    return false;
  }

  /** Finds the request that the current thread is serving. */
  interface Finder {
    Finder NONE = () -> null;

    @Nullable Exchange current();

    /**
     * Whether a request also travels in the Reactor context, as a {@code Mono<Exchange>} under the
     * key {@code Exchange.class}.
     */
    default boolean usesReactorContext() {
      return false;
    }
  }
}
