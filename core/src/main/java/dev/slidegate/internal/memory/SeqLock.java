package dev.slidegate.internal.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A sequence lock in four bytes of the object that it guards. A reader takes a stamp, reads, and
 * keeps its answer if the stamp is still current. A writer may do the same and then lock on that
 * stamp, which succeeds only if what it read still stands.
 */
abstract class SeqLock {
  private static final int LOCKED = 1;
  private static final int RETIRED = 2;
  private static final int FLAGGED = 4;
  private static final int STEP = 8;
  private static final VarHandle STATE = stateHandle();

  private volatile int state;

  /** Waits until no writer is at work. */
  final int stamp() {
    int stamp = state;
    while ((stamp & LOCKED) != 0) {
      backOff();
      stamp = state;
    }
    return stamp;
  }

  final boolean isCurrent(int stamp) {
    VarHandle.acquireFence();
    return state == stamp;
  }

  final boolean tryLock(int stamp) {
    return STATE.compareAndSet(this, stamp, stamp | LOCKED);
  }

  final int lock() {
    int stamp = stamp();
    while (!tryLock(stamp)) {
      stamp = stamp();
    }
    return stamp;
  }

  final void unlock(int stamp) {
    STATE.setRelease(this, stamp + STEP);
  }

  /** Marks the object as out of use for good, unless it changed since the stamp. */
  final boolean tryRetire(int stamp) {
    return STATE.compareAndSet(this, stamp, stamp | RETIRED);
  }

  /**
   * Sets a flag of the object's own, for which it has no other room, before any other thread sees
   * it.
   */
  final void flag() {
    state = FLAGGED;
  }

  final boolean isFlagged() {
    return (state & FLAGGED) != 0;
  }

  static boolean isRetired(int stamp) {
    return (stamp & RETIRED) != 0;
  }

  /**
   * Steps aside. Spinning would pull the cache line away from the thread that is making progress.
   */
  static void backOff() {
    LockSupport.parkNanos(1);
  }

  private static VarHandle stateHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(SeqLock.class, "state", int.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("SeqLock has a state", e);
    }
  }
}
