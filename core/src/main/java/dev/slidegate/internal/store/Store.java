package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides calls on one policy's keys. A store reads its own clock, is safe for any number of
 * threads, never blocks for a decision, and decides all parts of a limit as one atomic step. It is
 * never given an unlimited limit, nor asked to take more than the limit's capacity.
 */
public interface Store {
  /** A bucket makes up for this much lateness; more would release a burst after a long pause. */
  long MAX_CATCH_UP_NANOS = 100_000_000;

  /**
   * Takes a cost if every part of the limit has room, and otherwise changes nothing.
   *
   * @param catchUpNanos how far back the call may be dated, to the first moment at which it would
   *     have passed. It lets a bucket keep its pace though waiters are woken late.
   * @return null if only a {@link RemoteStore#decide round trip} can tell
   */
  @Nullable StoreDecision take(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos);

  /**
   * Tells what a call would meet, and changes nothing. A cost of 0 has room under every rate.
   *
   * @param ahead the permits that earlier callers are waiting for
   * @return null if only a {@link RemoteStore#decide round trip} can tell
   */
  @Nullable StoreDecision probe(String key, Limit limit, long ahead, long cost);

  /**
   * Counts work that is already done, whether or not there is room. A bucket then owes at most one
   * window beyond its capacity. Later calls for the key come after it.
   */
  void charge(String key, Limit limit, long cost);

  /** Reads what a key has used of each part, and changes nothing. The result never fails. */
  CompletableFuture<KeyUsage> usage(String key, Limit limit);

  /** False while decisions are made by the policy's {@code on-store-failure}. */
  boolean isAvailable();

  /** Forgets a key but for its places, and throws if it could not. It may block. */
  void reset(String key);

  /** Forgets every key but for its places, and throws if it could not. It may block. */
  void resetAll();

  /** Drops what has expired from this instance's memory. */
  void sweep();
}
