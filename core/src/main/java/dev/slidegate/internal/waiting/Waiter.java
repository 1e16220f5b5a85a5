package dev.slidegate.internal.waiting;

import java.util.concurrent.CompletableFuture;

/** A caller who waits for a turn. It stands in one queue at a time, and holds no permit. */
public interface Waiter {
  /** The ticket of a caller who has just arrived, and so is behind everyone. */
  long NEWCOMER = Long.MAX_VALUE;

  /** The thread that a waiter blocks. */
  enum Blocked {
    NO_THREAD,
    PLATFORM_THREAD,
    VIRTUAL_THREAD;

    /** Java 17, which this is compiled for, has no Thread.isVirtual to ask. */
    public static Blocked of(Thread thread) {
      String type = thread.getClass().getName();
      return type.startsWith("java.lang.") && type.endsWith("VirtualThread")
          ? VIRTUAL_THREAD
          : PLATFORM_THREAD;
    }
  }

  /**
   * What came of a turn.
   *
   * @param nextNanos when to try again, or {@link Long#MAX_VALUE} if the waiter has left the queue
   * @param sparePermits what the key is known to have left for those behind
   * @param letsOthersPass whether other shares have their turns until then
   */
  record Turn(long nextNanos, long sparePermits, boolean letsOthersPass) {
    public static Turn again(long atNanos, boolean letsOthersPass) {
      return new Turn(atNanos, 0, letsOthersPass);
    }

    public static Turn left(long sparePermits) {
      return new Turn(Long.MAX_VALUE, sparePermits, false);
    }
  }

  /** Its rank by arrival, which it keeps in every queue. */
  long ticket();

  Caller caller();

  Blocked blocked();

  /**
   * Tries again, without blocking. The result never fails.
   *
   * @param lateNanos how long ago the turn came
   */
  CompletableFuture<Turn> takeTurn(long lateNanos);

  /** Ends the wait, because the application is shutting down. */
  void dismiss();

  /** Refuses a waiter with a share, whom a full queue has already put out. */
  void turnAway();
}
