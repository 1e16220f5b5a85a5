package dev.slidegate;

/**
 * A call that has begun, from {@link RateLimiter#reserve}. It holds its estimate and, under a
 * {@code concurrent} limit, a place. The first of {@link #settle} and {@link #close} ends it.
 * Ending never blocks, and does nothing the second time or if the call was refused.
 *
 * <pre>
 * try (Permit permit = limiter.reserve(tenant, 2_000)) {
 *   permit.settle(model.ask(prompt).tokens());
 * }
 * </pre>
 *
 * <p>It is safe for any number of threads. It is for calling, not for implementing: later releases
 * add methods.
 */
public interface Permit extends AutoCloseable {
  /** The answer to the reservation. */
  Decision decision();

  /**
   * Ends the call at its real cost. What is less than the estimate returns to where it was counted,
   * if that still counts. What is more is charged now, and may overdraw the key.
   *
   * @throws IllegalArgumentException if the cost is below 0 or above 10^12; the call then ends at
   *     its estimate
   */
  void settle(long cost);

  /** Ends the call at its estimate. */
  @Override
  void close();
}
