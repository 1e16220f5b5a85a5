package dev.slidegate.internal.call;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.policy.Policy;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The HTTP request that a call belongs to, without the servlet API, which may be absent. */
public interface Exchange {

  /** What expressions see as {@code #request}. */
  Object request();

  /** What expressions see as {@code #response}. */
  @Nullable Object response();

  /** The client's IPv4 address or IPv6 subnet. */
  String client();

  boolean isExempt();

  @Nullable Principal principal();

  @Nullable String header(String name);

  @Nullable String param(String name);

  String path();

  @Nullable String pathVariable(String name);

  /** Whether this method is the request's handler, rather than something that it calls. */
  boolean isHandledBy(Method method);

  /** Notes that the request meets a policy, and says if an earlier dispatch of it already did. */
  boolean repeats(Policy policy);

  /** Shows an admission in the response's headers. */
  void report(Admission admission);

  /** Has a listener told how the request ended, and says whether that is possible. */
  boolean onEnd(Consumer<Ending> listener);

  /** Finds the request that the current thread is serving. */
  interface Finder {
    Finder NONE = () -> null;

    @Nullable Exchange current();
  }
}
