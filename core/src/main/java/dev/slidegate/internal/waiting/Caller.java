package dev.slidegate.internal.waiting;

import org.jspecify.annotations.Nullable;

/**
 * Who makes a call, which decides what its waiting ties up.
 *
 * @param request the request that it serves. However many of its calls wait, it is paid for once.
 * @param requestBytes about how much heap that request keeps alive
 * @param isListener whether nobody is there to be refused. Such a call waits however long, outside
 *     every bound on waiting, and is refused only if its cost can never fit.
 */
public record Caller(@Nullable Object request, int requestBytes, boolean isListener) {
  /** Code outside a request. */
  public static final Caller CODE = new Caller(null, 0, false);

  /** A message's listener, whose container bounds how many calls it makes. */
  public static final Caller LISTENER = new Caller(null, 0, true);

  /** The server keeps its buffers for a servlet request. */
  public static Caller servletRequest(Object request) {
    return new Caller(request, 128 * 1024, false);
  }

  public static Caller reactiveRequest(Object request) {
    return new Caller(request, 8 * 1024, false);
  }
}
