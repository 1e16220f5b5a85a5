package dev.slidegate;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One policy, applied from code. The caller supplies the key and the cost, and every admission
 * counts: the policy's {@code key}, {@code cost}, {@code condition} and {@code count} are not used.
 * Its {@code mode} applies, and the key's limit is looked up by {@code limit-from}, {@code tier}
 * and overrides. Inside a request that look-up sees the request's variables. Blank keys share one
 * window.
 *
 * <p>Every way to acquire throws {@link IllegalArgumentException} for a negative cost. Acquiring,
 * reserving, charging and {@link #usage} throw {@link IllegalStateException} if the look-up needs a
 * request that is not there, or a method's arguments. To acquire is a call that ends at once: under
 * {@code concurrent} it needs a free place and holds none.
 *
 * <p>A limiter is safe for any number of threads. It is for calling, not for implementing: later
 * releases add methods.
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
   * Forgets a key's usage and lifts its pause or ban. Its override and its calls in flight stay.
   * Under a policy keyed by {@code ip}, an IPv6 address means its subnet. What the key used in an
   * overflow window stays counted.
   *
   * @throws IllegalStateException if Redis does not confirm the reset
   */
  void reset(String key);

  /**
   * Begins a call whose real cost is known only when it ends. It takes the estimate and, under a
   * {@code concurrent} limit, a place. It waits and throws as {@link #acquire(String, long)} does.
   * An estimate of 0 is refused while the key has no room, so a caller can pay afterwards.
   *
   * @throws IllegalArgumentException if the estimate is below 0 or above 10^12
   */
  Permit reserve(String key, long estimate);

  /**
   * Does what {@link #reserve} does, but never waits for a turn. See if the permit's {@link
   * Permit#decision() decision} allows the call.
   */
  Permit tryReserve(String key, long estimate);

  /**
   * Does what {@link #reserve} does without holding a thread, as {@link #acquireAsync(String,
   * long)} does.
   */
  CompletableFuture<Permit> reserveAsync(String key, long estimate);

  /**
   * Counts work that is already done. It is never refused and never blocks, and may overdraw the
   * key. A bucket owes at most one further window, and a fixed or calendar window's debt ends at
   * its turn.
   *
   * @throws IllegalArgumentException if the cost is below 0 or above 10^12
   */
  void charge(String key, long cost);

  /**
   * Tells what a key has used. It spends and creates nothing. On Redis it blocks for a round trip.
   */
  Usage usage(String key);

  /**
   * Closes a key for a time, on Redis for every instance. A closed key refuses every call. This
   * never shortens a pause or a ban.
   *
   * @throws IllegalArgumentException if the duration is negative or over 366 days, or the policy
   *     already has 10,000 paused keys
   * @throws IllegalStateException if Redis does not confirm it
   */
  void pause(String key, Duration duration);

  /**
   * Lifts a key's pause or ban, and keeps its counts.
   *
   * @throws IllegalStateException if Redis does not confirm it
   */
  void resume(String key);

  /**
   * Gives one key another limit, on Redis for every instance. It replaces the parts of the key's
   * limit that have the same window and keeps the rest. {@code unlimited} replaces all. The counts
   * stay.
   *
   * @param duration how long it lasts, or null for until it is cleared
   * @throws IllegalArgumentException if the text is no limit, the duration is negative or over 366
   *     days, or the policy already has 10,000 overrides
   * @throws IllegalStateException if Redis does not confirm it
   */
  void override(String key, String limit, @Nullable Duration duration);

  /**
   * Removes a key's override, if it has one.
   *
   * @throws IllegalStateException if Redis does not confirm it
   */
  void clearOverride(String key);
}
