package dev.slidegate.internal.waiting;

/** How long, and how many, callers may wait in one policy. */
public record WaitSettings(long maxWaitNanos, int maxQueue, int maxBlockedThreads) {
  public static final WaitSettings DEFAULT = new WaitSettings(0, 100, 50);
}
