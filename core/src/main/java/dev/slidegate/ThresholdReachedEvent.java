package dev.slidegate;

/**
 * A key's settled usage has reached a share of its limit that the policy lists under {@code
 * notify-at}. This Spring application event comes at most once for each key, share and period in
 * the whole fleet, at best effort, on a thread of Slidegate's.
 */
public final class ThresholdReachedEvent {
  private final String policy;
  private final String key;
  private final int percent;
  private final Usage usage;

  /** Creates an event, as a test of a listener needs. */
  public ThresholdReachedEvent(String policy, String key, int percent, Usage usage) {
    this.policy = policy;
    this.key = key;
    this.percent = percent;
    this.usage = usage;
  }

  /** Returns the policy's name. */
  public String policy() {
    return policy;
  }

  /** Returns the key in clear. It may be a secret. */
  public String key() {
    return key;
  }

  /** Returns the share that was reached, such as 80. */
  public int percent() {
    return percent;
  }

  /**
   * Returns the window whose limit the share is of, such as {@code month}: the longest in {@link
   * #usage}.
   */
  public String window() {
    return usage.rates().stream()
        .map(Usage.Rate::window)
        .filter(window -> !window.equals("concurrent"))
        .reduce((shorter, longer) -> longer)
        .orElse("");
  }

  /** Returns the key's usage just before the event was published. */
  public Usage usage() {
    return usage;
  }

  /** Leaves the key out. */
  @Override
  public String toString() {
    return "A key of policy " + policy + " has reached " + percent + "% of its limit";
  }
}
