package dev.slidegate.internal.waiting;

import dev.slidegate.internal.budget.MemoryAccount;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts one policy's waiters, and says whether there is a place for one more. */
public final class WaitBounds {
  private final WaitSettings settings;
  private final MemoryAccount memory;
  private final RequestThreads requestThreads;
  private final Semaphore platformThreads;
  private final AtomicInteger waiting = new AtomicInteger();

  public WaitBounds(WaitSettings settings, MemoryAccount memory, RequestThreads requestThreads) {
    this.settings = settings;
    this.memory = memory;
    this.requestThreads = requestThreads;
    this.platformThreads = new Semaphore(settings.maxBlockedThreads());
  }

  int waiting() {
    return waiting.get();
  }

  boolean tryEnter(Waiter waiter, int queueLength) {
    if (queueLength >= settings.maxQueue() || !memory.tryReserve(waiter.caller().waitingBytes)) {
      return false;
    }
    if (!tryBlockThread(waiter)) {
      memory.add(-waiter.caller().waitingBytes);
      return false;
    }
    waiting.incrementAndGet();
    return true;
  }

  private boolean tryBlockThread(Waiter waiter) {
    boolean platform = waiter.blocked() == Waiter.Blocked.PLATFORM_THREAD;
    if (platform && !platformThreads.tryAcquire()) {
      return false;
    }
    if (isBoundByApplication(waiter) && !requestThreads.tryBlock(!platform)) {
      platformThreads.release(platform ? 1 : 0);
      return false;
    }
    return true;
  }

  void leave(Waiter waiter) {
    if (waiter.blocked() == Waiter.Blocked.PLATFORM_THREAD) {
      platformThreads.release();
    }
    if (isBoundByApplication(waiter)) {
      requestThreads.unblock();
    }
    memory.add(-waiter.caller().waitingBytes);
    waiting.decrementAndGet();
  }

  private boolean isBoundByApplication(Waiter waiter) {
    return !settings.ownThreadBound()
        && waiter.caller() != Caller.CODE
        && waiter.blocked() != Waiter.Blocked.NO_THREAD;
  }
}
