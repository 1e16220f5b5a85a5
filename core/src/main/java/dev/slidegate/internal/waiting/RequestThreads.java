package dev.slidegate.internal.waiting;

import java.util.concurrent.atomic.AtomicInteger;

/** {@code slidegate.max-blocked-threads}: the request threads that may wait in all policies. */
public final class RequestThreads {
  private final int maxPlatform;
  private final int maxVirtual;
  private final AtomicInteger blocked = new AtomicInteger();

  public RequestThreads(int maxPlatform, int maxVirtual) {
    this.maxPlatform = maxPlatform;
    this.maxVirtual = maxVirtual;
  }

  boolean tryBlock(boolean virtual) {
    int max = virtual ? maxVirtual : maxPlatform;
    return blocked.getAndUpdate(count -> count < max ? count + 1 : count) < max;
  }

  void block() {
    blocked.incrementAndGet();
  }

  void unblock() {
    blocked.decrementAndGet();
  }
}
