package dev.slidegate.internal.store;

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
}
