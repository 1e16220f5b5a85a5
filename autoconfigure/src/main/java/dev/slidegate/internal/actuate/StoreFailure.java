package dev.slidegate.internal.actuate;

/** An operator's request could not be carried out, because the policy's store did not answer. */
final class StoreFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StoreFailure(String message) {
    super(message);
  }
}
