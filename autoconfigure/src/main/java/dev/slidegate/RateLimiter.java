package dev.slidegate;

import java.util.concurrent.CompletableFuture;

/**
 * One policy, applied from code. The caller supplies the key and the cost, and every admission
 * counts: the policy's {@code key}, {@code cost}, {@code condition} and {@code count} are not used.
 * Its {@code mode} applies, and so does a {@code tier} that needs only {@code #key}. Blank keys
 * share one window.
 *
 * <p>Every way to acquire throws {@link IllegalArgumentException} for a negative cost, and {@link
 * IllegalStateException} if the policy's tier needs a request or a method's arguments. A limiter is
 * safe for any number of threads. Implement it only in tests. Later releases may add default
 * methods.
 */
public interface RateLimiter {

  /** Same as {@link #tryAcquire(String, long)} with a cost of 1. */
  default Decision tryAcquire(String key) {
    return tryAcquire(key, 1);
  }

  /**
   * Takes {@code cost} permits if there is room now and nobody is waiting for this key. It never
   * waits for a turn, though on Redis it blocks for a round trip. A refusal takes nothing.
   */
  Decision tryAcquire(String key, long cost);

  /** Same as {@link #acquire(String, long)} with a cost of 1. */
  default Decision acquire(String key) {
    return acquire(key, 1);
  }

  /**
   * Takes {@code cost} permits, waiting in order of arrival for up to the policy's {@code
   * max-wait}.
   *
   * @throws RateLimitExceededException if the call is refused
   * @throws java.util.concurrent.CancellationException if the thread is interrupted while it waits;
   *     nothing is taken, and the thread stays interrupted
   * @throws IllegalStateException if the application shuts down before the caller's turn
   */
  Decision acquire(String key, long cost);

  /** Same as {@link #acquireAsync(String, long)} with a cost of 1. */
  default CompletableFuture<Decision> acquireAsync(String key) {
    return acquireAsync(key, 1);
  }

  /**
   * Does what {@link #acquire(String, long)} does without holding a thread. A refusal or a shutdown
   * fails the future. Cancelling it gives the place in the queue back. It blocks only while 10,000
   * earlier calls under this policy are on their way to Redis.
   */
  CompletableFuture<Decision> acquireAsync(String key, long cost);

  /**
   * Tells whether a call of cost 1 would pass now, and how many permits remain before it. It spends
   * nothing, creates nothing and counts as no admission or rejection. A shadow policy always
   * allows. On Redis it blocks for a round trip.
   */
  Decision peek(String key);

  /**
   * Forgets a key's usage. Under a policy keyed by {@code ip}, an IPv6 address means its subnet.
   * What the key used in an overflow window stays counted.
   *
   * @throws IllegalStateException if Redis does not confirm the reset
   */
  void reset(String key);
}
