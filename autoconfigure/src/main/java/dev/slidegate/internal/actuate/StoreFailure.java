package dev.slidegate.internal.actuate;

import java.util.function.Supplier;

/** An operator's request could not be carried out, because the policy's store did not answer. */
final class StoreFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StoreFailure(String message) {
    super(message);
  }

  /** Runs a query of a policy's accounts, which throws if the store does not answer. */
  static <T> T reading(String what, Supplier<T> query) {
    try {
      return query.get();
    } catch (IllegalStateException e) {
      throw new StoreFailure(what + " cannot be read, because its store does not answer.");
    }
  }
}
