package dev.slidegate.internal.store;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;

/** A store in this JVM, which decides every call at once. */
public interface LocalStore extends Store {
  @Override
  StoreDecision take(String key, Limit limit, long cost, CallKind kind, long catchUpNanos);

  @Override
  StoreDecision probe(String key, Limit limit, long ahead, long cost);

  /**
   * Counts permits that another store admitted, whether or not there is room here. That store made
   * the decision, so a full table neither warns nor counts an overflow.
   */
  StoreDecision mirror(String key, Limit limit, long cost, CallKind kind);

  /**
   * Counts whatever a key's windows lack of the usage that another store saw a while ago.
   *
   * @param used the permits under each rate
   * @param olderNanos how long before that moment each rate's missing permits are dated
   */
  void raise(String key, Limit rates, long[] used, long ageNanos, long[] olderNanos);

  /** Pays for what another store keeps here about the policy's keys. */
  MemoryAccount memory();

  /** The policy's {@code max-keys}, or an estimate of how many it could hold now. */
  long maxKeys();
}
