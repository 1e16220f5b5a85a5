package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;
import java.util.function.LongConsumer;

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

  /** The same, where permits were also counted elsewhere. They return there first. */
  default Receipt and(LongConsumer givesBack) {
    Receipt own = this;
    return new Receipt() {
      @Override
      public void giveBack(Limit limit, long cost, long takenNanos) {
        givesBack.accept(cost);
        own.giveBack(limit, cost, takenNanos);
      }

      @Override
      public boolean addSurplus(Limit limit, long permits) {
        return own.addSurplus(limit, permits);
      }
    };
  }
}
