package dev.slidegate;

import java.util.Set;

/**
 * Every policy of the application, by name. Inject this bean to limit or pace work from code. It is
 * safe for any number of threads. It is for calling, not for implementing: later releases add
 * methods.
 */
public interface WindowRegistry {

  /**
   * Returns a policy's limiter, which shares its count with the filter and the annotations. The
   * policies of inline annotations are here once all singletons have been created.
   *
   * @throws IllegalArgumentException if there is no such policy; the message lists the known ones
   */
  RateLimiter limiter(String policy);

  /** Returns the names of all policies, in the order in which they were declared. */
  Set<String> policies();

  /**
   * Forgets the usage, the overrides, the pauses and bans, the credits and the history of every key
   * under every policy, as between two tests.
   *
   * @throws RuntimeException if a shared store does not confirm it; policies in memory are reset
   *     even then
   */
  void resetAll();
}
