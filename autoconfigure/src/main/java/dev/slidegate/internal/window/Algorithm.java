package dev.slidegate.internal.window;

/** The ways to count. */
public enum Algorithm {
  SLIDING_WINDOW,
  SLIDING_LOG,
  FIXED_WINDOW,
  TOKEN_BUCKET,
  LEAKY_BUCKET;

  /** An empty window of this kind. */
  public Window newWindow(Quota quota) {
    return switch (this) {
      case SLIDING_WINDOW, SLIDING_LOG -> new SlidingWindow(quota);
      case FIXED_WINDOW -> new FixedWindow(quota);
      case TOKEN_BUCKET -> new TokenBucket(quota);
      case LEAKY_BUCKET -> new LeakyBucket(quota);
    };
  }

  /** Whether usage drains continuously, rather than leaving a window. */
  public boolean isBucket() {
    return this == TOKEN_BUCKET || this == LEAKY_BUCKET;
  }
}
