package dev.slidegate.internal.waiting;

/**
 * How long, and how many, callers may wait in one policy.
 *
 * @param ownThreadBound whether the policy sets {@code max-blocked-threads} itself, and so stands
 *     outside the application's bound
 */
public record WaitSettings(
    long maxWaitNanos, int maxQueue, int maxBlockedThreads, boolean ownThreadBound) {
  public static final WaitSettings DEFAULT = new WaitSettings(0, 100, 50, false);
}
