package dev.slidegate.replay.log;

/** Why one line is skipped. It has no stack trace, since a log may hold millions. */
final class UnreadableLine extends Exception {
  private static final long serialVersionUID = 1L;

  UnreadableLine(String reason) {
    super(reason, null, false, false);
  }
}
