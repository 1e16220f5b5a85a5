package dev.slidegate;

/**
 * A key has reached a share of its limit that the policy lists under {@code notify-at}. This Spring
 * application event comes at most once for each key, share and period in the whole fleet, at best
 * effort, on a thread of Slidegate's.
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
