package dev.slidegate.internal.registry;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A caller who waits for a turn. It holds a place in one line at a time, and never a permit. */
final class Waiter {
  /** The ticket of a caller who has just arrived, and so is behind everyone. */
  static final long NEWCOMER = Long.MAX_VALUE;

  final List<Charge> charges;
  final long ticket;
  final long arrivedNanos;
  final CompletableFuture<? super Outcome> result;
  final Kind kind;

  /** The charge in whose line it stands, or last stood. */
  volatile @Nullable Charge waitingFor;

  enum Kind {
    PLATFORM_THREAD,
    VIRTUAL_THREAD,
    /** Completing its result runs the caller's code. */
    CONTINUATION;

    /** Java 17, which this is compiled for, has no Thread.isVirtual to ask. */
    static Kind of(Thread thread) {
      String type = thread.getClass().getName();
      return type.startsWith("java.lang.") && type.endsWith("VirtualThread")
          ? VIRTUAL_THREAD
          : PLATFORM_THREAD;
    }
  }

  Waiter(
      List<Charge> charges,
      long ticket,
      long arrivedNanos,
      CompletableFuture<? super Outcome> result,
      Kind kind) {
    this.charges = charges;
    this.ticket = ticket;
    this.arrivedNanos = arrivedNanos;
    this.result = result;
    this.kind = kind;
  }
}
