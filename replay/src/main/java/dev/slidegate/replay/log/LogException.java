package dev.slidegate.replay.log;

/** A log that cannot be replayed. The message is for the user. */
public final class LogException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LogException(String message) {
    super(message);
  }
}
