package dev.slidegate;

/**
 * Every policy of the application, by name. Inject this bean to limit or pace work from code. It is
 * safe for any number of threads. Later releases may add methods, so implement it only in tests.
 */
public interface WindowRegistry {

  /**
   * Returns a policy's limiter, which shares its count with the filter and the annotations.
   *
   * @throws IllegalArgumentException if there is no such policy; the message lists the known ones
   */
  RateLimiter limiter(String policy);

  /** Forgets the usage of every key under every policy, as between two tests. */
  void resetAll();
}
