package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;

/** Where an admitted call's permits are counted. */
public interface Receipt {
  /**
   * Returns permits to where they came from, or nowhere if that has expired or been reset. It is
   * called at most once for each admission, and does not throw when a store fails.
   */
  void giveBack(Limit limit, long cost, long takenNanos);

  /**
   * Books what the call cost beyond its estimate on the day of its admission, or says false if days
   * do not matter here.
   */
  default boolean addSurplus(Limit limit, long permits) {
    return false;
  }
}
