package dev.slidegate.internal.limit;

/** The ways to count. */
public enum Algorithm {
  SLIDING_WINDOW,
  SLIDING_LOG,
  FIXED_WINDOW,
  TOKEN_BUCKET,
  LEAKY_BUCKET;

  /** Whether a call leaves the count one window after it came. */
  public boolean isSliding() {
    return this == SLIDING_WINDOW || this == SLIDING_LOG;
  }

  /** Whether usage drains continuously, rather than leaving a window. */
  public boolean isBucket() {
    return this == TOKEN_BUCKET || this == LEAKY_BUCKET;
  }
}
