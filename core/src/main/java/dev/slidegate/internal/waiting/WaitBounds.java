package dev.slidegate.internal.waiting;

import dev.slidegate.internal.budget.MemoryAccount;
import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts one policy's waiters, and says whether there is room for one more. */
public final class WaitBounds {
  /** With a queue of its own, as in a flood of keys. */
  private static final long WAITER_BYTES = 1536;

  private final WaitSettings settings;
  private final MemoryAccount memory;
  private final RequestThreads requestThreads;

  /** How many waiters each request has. */
  private final IdentityHashMap<Object, Integer> byRequest = new IdentityHashMap<>();

  private final AtomicInteger waiting = new AtomicInteger();
  private int platformThreads;

  public WaitBounds(WaitSettings settings, MemoryAccount memory, RequestThreads requestThreads) {
    this.settings = settings;
    this.memory = memory;
    this.requestThreads = requestThreads;
  }

  int waiting() {
    return waiting.get();
  }

  synchronized boolean tryEnter(Waiter waiter, int queueLength) {
    boolean platform = waiter.blocked() == Waiter.Blocked.PLATFORM_THREAD;
    if (!waiter.caller().isListener()) {
      boolean fits =
          queueLength < settings.maxQueue()
              && bytes(waiter.caller()) <= memory.freeBytes()
              && (!platform || platformThreads < settings.maxBlockedThreads());
      if (!fits || (blocksRequestThread(waiter) && !requestThreads.tryBlock(!platform))) {
        return false;
      }
    }
    enter(waiter);
    return true;
  }

  /** Lets one waiter go for another, if that makes room. Otherwise nothing changes. */
  synchronized boolean tryReplace(Waiter leaving, Waiter waiter, int queueLength) {
    leave(leaving);
    if (tryEnter(waiter, queueLength - 1)) {
      return true;
    }
    if (blocksRequestThread(leaving)) {
      requestThreads.block();
    }
    enter(leaving);
    return false;
  }

  private long bytes(Caller caller) {
    return WAITER_BYTES + (byRequest.containsKey(caller.request()) ? 0 : caller.requestBytes());
  }

  private void enter(Waiter waiter) {
    Caller caller = waiter.caller();
    if (waiter.blocked() == Waiter.Blocked.PLATFORM_THREAD && !caller.isListener()) {
      platformThreads++;
    }
    memory.add(bytes(caller));
    byRequest.merge(caller.request(), 1, Integer::sum);
    waiting.incrementAndGet();
  }

  synchronized void leave(Waiter waiter) {
    Caller caller = waiter.caller();
    if (waiter.blocked() == Waiter.Blocked.PLATFORM_THREAD && !caller.isListener()) {
      platformThreads--;
    }
    if (blocksRequestThread(waiter)) {
      requestThreads.unblock();
    }
    boolean last =
        byRequest.computeIfPresent(
                caller.request(), (request, count) -> count == 1 ? null : count - 1)
            == null;
    memory.add(-WAITER_BYTES - (last ? caller.requestBytes() : 0));
    waiting.decrementAndGet();
  }

  private static boolean blocksRequestThread(Waiter waiter) {
    return waiter.caller().request() != null && waiter.blocked() != Waiter.Blocked.NO_THREAD;
  }
}
