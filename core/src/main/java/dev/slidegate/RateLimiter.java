package dev.slidegate;

import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One policy, applied from code. The caller supplies the key and the cost, and every admission
 * counts: the policy's {@code key}, {@code cost}, {@code condition} and {@code count} are not used.
 * Its {@code mode} applies, and the key's limit is looked up by {@code limit-from}, {@code tier}
 * and overrides. That look-up sees the variables of a request whose own key it is. Inside another's
 * request, the key keeps its last known limit. Blank keys share one window.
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

  /** Same as {@link #share(String, int)} with a weight of 1. */
  default RateLimiter share(String name) {
    return share(name, 1);
  }

  /**
   * The same policy, whose calls count as one share of each key's rolling rates and places. Busy
   * shares divide the limit about in proportion to their weights. It is cheap, and need not be
   * kept. Blank names are one share. What reads or changes a key, such as {@link #usage} and {@link
   * #reset}, is still about the whole key.
   *
   * @throws IllegalArgumentException if the weight is not from 1 to 100
   */
  RateLimiter share(String name, int weight);

  /** Same as {@link #tryAcquire(String, long)} with a cost of 1. */
  default Decision tryAcquire(String key) {
    return tryAcquire(key, 1);
  }

  /**
   * Takes {@code cost} permits if there is room now and nobody is waiting for this key. It never
   * waits for a turn, though on a shared store it blocks for a round trip. A refusal takes nothing.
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
   * earlier calls under this policy are on their way to a shared store.
   */
  CompletableFuture<Decision> acquireAsync(String key, long cost);

  /**
   * Tells whether a call of cost 1 would pass now, and how many permits remain before it. It spends
   * nothing, creates nothing and counts as no admission or rejection. A shadow policy always
   * allows. On a shared store it blocks for a round trip.
   */
  Decision peek(String key);

  /**
   * Forgets a key's usage and lifts its pause or ban. Its override and its calls in flight stay.
   * Under a policy keyed by {@code ip}, an IPv6 address means its subnet. What the key used in an
   * overflow window stays counted.
   *
   * @throws IllegalStateException if the shared store does not confirm it; the message starts with
   *     "Not done" or "Not known"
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
   * Tells what a key has used. It spends and creates nothing. On a shared store it blocks for a
   * round trip.
   */
  Usage usage(String key);

  /**
   * Closes a key for a time, on a shared store for every instance. A closed key refuses every call.
   * This never shortens a pause or a ban.
   *
   * @throws IllegalArgumentException if the duration is negative or over 366 days, or the policy
   *     already has 10,000 paused keys
   * @throws IllegalStateException if the shared store does not confirm it; the message starts with
   *     "Not done" or "Not known"
   */
  void pause(String key, Duration duration);

  /**
   * Lifts a key's pause or ban, and keeps its counts.
   *
   * @throws IllegalStateException if the shared store does not confirm it; the message starts with
   *     "Not done" or "Not known"
   */
  void resume(String key);

  /**
   * Gives one key another limit, on a shared store for every instance. It replaces the parts of the
   * key's limit that have the same window and keeps the rest. {@code unlimited} replaces all. The
   * counts stay.
   *
   * @param duration how long it lasts, or null for until it is cleared
   * @throws IllegalArgumentException if the text is no limit, the duration is negative or over 366
   *     days, or the policy already has 10,000 overrides
   * @throws IllegalStateException if the shared store does not confirm it; the message starts with
   *     "Not done" or "Not known"
   */
  void override(String key, String limit, @Nullable Duration duration);

  /**
   * Removes a key's override, if it has one.
   *
   * @throws IllegalStateException if the shared store does not confirm it; the message starts with
   *     "Not done" or "Not known"
   */
  void clearOverride(String key);

  /**
   * Adds to a key's prepaid balance, and returns that balance. A negative amount takes credits
   * back, down to 0. It blocks for a transaction.
   *
   * @param id such as a payment's, of up to 200 characters. It is applied once for ever, so a call
   *     may be repeated.
   * @throws IllegalArgumentException if the id has been used with another key or amount, or the
   *     amount is beyond 10^12 either way
   * @throws IllegalStateException if the policy has no {@code credits}, or the database does not
   *     confirm it
   */
  long topUp(String key, long amount, String id);

  /**
   * Tells what a key used on each day from one to another, both included. Days without use are left
   * out. It blocks for a query.
   *
   * @throws IllegalArgumentException if the last day is before the first
   * @throws IllegalStateException if the policy has no {@code history}, or the database does not
   *     answer
   */
  List<DailyUsage> history(String key, LocalDate from, LocalDate to);
}
