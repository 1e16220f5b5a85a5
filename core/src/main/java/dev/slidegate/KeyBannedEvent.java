package dev.slidegate;

import java.time.Instant;

/**
 * A key was refused as often as its policy's {@code ban-after} says, and is closed for {@code
 * ban-for}. This Spring application event comes on the instance that banned it, at best effort, on
 * a thread of Slidegate's.
 */
public final class KeyBannedEvent {
  private final String policy;
  private final String key;
  private final Instant until;

  /** Creates an event, as a test of a listener needs. */
  public KeyBannedEvent(String policy, String key, Instant until) {
    this.policy = policy;
    this.key = key;
    this.until = until;
  }

  /** Returns the policy's name. */
  public String policy() {
    return policy;
  }

  /** Returns the key in clear. It may be a secret. */
  public String key() {
    return key;
  }

  /** Returns the end of the ban. */
  public Instant until() {
    return until;
  }

  /** Leaves the key out. */
  @Override
  public String toString() {
    return "A key of policy " + policy + " is banned until " + until;
  }
}
