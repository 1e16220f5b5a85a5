package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides calls on one policy's keys. A store reads its own clock, is safe for any number of
 * threads, never blocks for a decision, and decides all parts of a limit as one atomic step. It is
 * never given a limit that counts nothing, nor asked to take more than the limit's capacity.
 *
 * <p>No future of a store fails, and none is completed by a thread that may be blocked.
 */
public interface Store {
  /** A bucket makes up for this much lateness; more would release a burst after a long pause. */
  long MAX_CATCH_UP_NANOS = 100_000_000;

  /** What counts under a rate and will not be given back, and how long until nothing counts. */
  record Settled(long permits, long clearNanos) {
    public static final Settled NOTHING = new Settled(0, 0);
  }

  /**
   * Takes the cost if the request asks for that and every part of the limit has room, and otherwise
   * changes nothing. What this instance cannot decide is added to the round trip, and is decided
   * within the store's timeout once that is sent.
   */
  CompletableFuture<StoreDecision> decide(StoreRequest request, RoundTrip trip);

  /** The refusal that a request would meet, if this instance knows of one. It takes nothing. */
  @Nullable StoreDecision knownRefusal(StoreRequest request);

  /**
   * Counts work that is already done, whether or not there is room. A bucket then owes at most one
   * window beyond its capacity. Later calls for the key come after it.
   */
  void charge(String key, Limit limit, long cost);

  /** Counts such work for a share too. It has no say in the total. */
  void chargeShare(String key, Share share, Limit limit, long cost);

  /** Reads what a key has used of each part, and changes nothing. */
  CompletableFuture<KeyUsage> usage(String key, Limit limit);

  /**
   * Reads what is surely the key's own under its longest rate: no open call's estimate, and nothing
   * from an overflow window.
   *
   * @param afterRefusal whether a refusal asks, which a flood must not make costly
   */
  CompletableFuture<Settled> settled(String key, Limit limit, boolean afterRefusal);

  /** Completes with true for the first in the whole fleet to claim a name for a key in so long. */
  CompletableFuture<Boolean> claim(String key, String name, long durationNanos);

  /** Prepares for {@link #settled}. Call it before the first decision. */
  void expectThresholds();

  /** False while decisions are made by the policy's {@code on-store-failure}. */
  boolean isAvailable();

  /**
   * Forgets a key but for its places. It may block.
   *
   * @throws StoreWriteException if the store did not confirm it
   */
  void reset(String key);

  /** The same for one rate of its limit. */
  void reset(String key, Limit limit, Rate rate);

  /** Forgets every key. */
  void resetAll();

  /** Drops what has expired from this instance's memory. */
  void sweep();
}
