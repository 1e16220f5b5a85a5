package dev.slidegate.internal.call;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.policy.Policy;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The request or message that a call belongs to, in any protocol and without its library's API. */
public interface Exchange {
  /** What expressions see as {@code #request}. */
  Object request();

  /** What expressions see as {@code #response}. */
  default @Nullable Object response() {
    return null;
  }

  /** The client's IPv4 address or IPv6 subnet, or null if the protocol names no peer. */
  default @Nullable String client() {
    return null;
  }

  default boolean isExempt() {
    return false;
  }

  default @Nullable Principal principal() {
    return CurrentUser.get();
  }

  @Nullable String header(String name);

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

  /** Finds the exchange that the current thread is serving. */
  interface Finder {
    Finder NONE = () -> null;

    @Nullable Exchange current();

    /**
     * Whether an exchange also travels in the Reactor context, as a {@code Mono<Exchange>} under
     * the key {@code Exchange.class}.
     */
    default boolean usesReactorContext() {
      return false;
    }
  }
}
