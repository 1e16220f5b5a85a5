package dev.slidegate.internal.admission;

/** A caller would have had to wait past the application's end. */
public final class ShutdownException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  ShutdownException(String policy) {
    super(
        "The application is shutting down, so no caller waits for policy " + policy + " any more");
  }
}
