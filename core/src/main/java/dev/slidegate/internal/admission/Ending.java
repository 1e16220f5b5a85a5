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
 * @param status the protocol's code for its answer, or null if the call is not itself an answer
 */
public record Ending(
    Outcome outcome,
    @Nullable Integer status,
    @Nullable Object result,
    @Nullable Throwable exception) {

  /** What an ending means in any protocol. The adapter knows which status means what. */
  public enum Outcome {
    SUCCESS,
    FAILURE,
    FAILED_SIGN_IN,
    /** Slidegate refused the call further on. */
    REFUSED
  }

  /** That of a method, which returned or threw. */
  public static Ending of(@Nullable Object result, @Nullable Throwable exception) {
    if (exception == null) {
      return new Ending(Outcome.SUCCESS, null, result, null);
    }
    Throwable cause = unwrap(exception);
    return new Ending(
        cause instanceof RateLimitExceededException ? Outcome.REFUSED : Outcome.FAILURE,
        null,
        result,
        cause);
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

  /** A handler method's ending, completed by that of its request. A status has the last word. */
  public Ending within(Ending request) {
    boolean ownCounts =
        outcome == Outcome.REFUSED
            || (request.status == null && request.outcome == Outcome.SUCCESS);
    return new Ending(
        ownCounts ? outcome : request.outcome,
        request.status,
        result,
        exception != null ? exception : request.exception);
  }

  public Ending withResult(@Nullable Object value) {
    return new Ending(outcome, status, value, exception);
  }
}
