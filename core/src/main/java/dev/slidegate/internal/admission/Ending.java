package dev.slidegate.internal.admission;

import dev.slidegate.RateLimitExceededException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * How an admitted call ended.
 *
 * @param status the HTTP status, or null if the call is not itself the answer to a request
 * @param refused whether Slidegate refused the call further on
 */
public record Ending(
    @Nullable Integer status,
    @Nullable Object result,
    @Nullable Throwable exception,
    boolean refused) {

  public static Ending of(@Nullable Object result, @Nullable Throwable exception) {
    Throwable cause = exception == null ? null : unwrap(exception);
    return new Ending(null, result, cause, cause instanceof RateLimitExceededException);
  }

  /** The caller lost interest before the call was done. That is no success. */
  public static Ending cancelled() {
    return of(null, new CancellationException("The call was cancelled"));
  }

  /** Takes off the wrappers that futures and proxies put around an exception. */
  public static Throwable unwrap(Throwable thrown) {
    boolean wrapper =
        thrown instanceof CompletionException
            || thrown instanceof ExecutionException
            || thrown instanceof UndeclaredThrowableException;
    Throwable cause = thrown.getCause();
    return wrapper && cause != null ? unwrap(cause) : thrown;
  }

  /** A handler method's ending, completed by that of its request. */
  public Ending within(Ending request) {
    Throwable thrown = exception != null ? exception : request.exception;
    return new Ending(request.status, result, thrown, refused || request.refused);
  }

  public boolean isFailedSignIn() {
    return status != null && status == 401;
  }

  public boolean isSuccess() {
    return status != null ? status / 100 == 2 : exception == null;
  }
}
