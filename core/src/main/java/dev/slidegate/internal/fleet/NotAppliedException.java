package dev.slidegate.internal.fleet;

import org.jspecify.annotations.Nullable;

/** A shared store has surely changed nothing for a call, and never will. */
public final class NotAppliedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The cause is null if the store was known to be lost, so that nothing was sent. */
  public NotAppliedException(@Nullable Throwable cause) {
    super("The store is lost", cause, false, false);
  }

  public static boolean isCauseOf(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof NotAppliedException || isCauseOf(failure.getCause()));
  }

  /** The failure that a chain of wrappers started from. */
  public static Throwable root(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure : root(cause);
  }
}
