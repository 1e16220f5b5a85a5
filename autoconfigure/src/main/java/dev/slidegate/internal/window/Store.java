package dev.slidegate.internal.window;

import org.jspecify.annotations.Nullable;

/**
 * The windows of one policy's keys. A store reads its own clock, is safe for any number of threads,
 * and decides all rates of a limit as one atomic step. It is never given an unlimited limit or a
 * cost above the limit's capacity. When it fails, decisions still return a verdict.
 */
public interface Store {
  /** A bucket makes up for this much lateness; more would release a burst after a long pause. */
  long MAX_CATCH_UP_NANOS = 100_000_000;

  /**
   * Takes a cost of at least 1 if every rate has room, and otherwise changes nothing.
   *
   * @param catchUpNanos how far back the call may be dated, to the first moment at which it would
   *     have passed. It lets a bucket keep its pace though waiters are woken late.
   */
  Verdict take(String key, Limit limit, long cost, long catchUpNanos);

  /**
   * Tells what a call would meet, and changes nothing. A cost of 0 always has room.
   *
   * @param ahead the permits that earlier callers are waiting for
   */
  Verdict probe(String key, Limit limit, long ahead, long cost);

  /** The refusal that {@link #take} would give, if that is known without a round trip. */
  @Nullable Verdict knownRefusal(String key, Limit limit, long cost);

  /** Whether a decision may block on the network. */
  boolean isRemote();

  /** False while decisions are made by the policy's {@code on-store-failure}. */
  boolean isAvailable();

  /** Forgets a key, and throws if it could not. */
  void reset(String key);

  /** Forgets every key, and throws if it could not. */
  void resetAll();

  /** Drops what has expired from this instance's memory, and counts the rest. */
  void sweep();

  /** A recent count, which is quick to get at any size. */
  Census census();

  /** How many keys this instance holds now, those that expired since the last sweep included. */
  long keys();

  /** How many decisions were made in an overflow window. */
  long overflows();
}
