package dev.slidegate.internal.messaging;

import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Keeps a container from acknowledging a delivery whose listener was skipped. */
final class PutBackException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  PutBackException() {
    super(
        "The message goes back to the broker, since its listener cannot wait for its rate limit now",
        null,
        false,
        false);
  }

  static boolean isIn(@Nullable Object thrown) {
    return thrown instanceof Throwable failure
        && NestedExceptionUtils.getMostSpecificCause(failure) instanceof PutBackException;
  }
}
