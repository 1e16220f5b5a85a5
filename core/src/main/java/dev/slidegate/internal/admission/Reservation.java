package dev.slidegate.internal.admission;

import dev.slidegate.Decision;
import dev.slidegate.Permit;
import dev.slidegate.internal.limit.Rate;

/** An admission as the Java API hands it out. */
record Reservation(Admission admission) implements Permit {
  /** Its call's result is its real cost. */
  static Settlement settlement(long estimate) {
    return new Settlement(ending -> ending.result() instanceof Long cost ? cost : estimate, false);
  }

  /** Returns the cost if a limit could hold it. */
  static long checked(long cost) {
    if (cost < 0 || cost > Rate.MAX_COUNT) {
      throw new IllegalArgumentException(
          "A cost must be from 0 to " + Rate.MAX_COUNT + ", but is " + cost);
    }
    return cost;
  }

  @Override
  public Decision decision() {
    return admission;
  }

  @Override
  public void settle(long cost) {
    try {
      admission.end(Ending.of(checked(cost), null));
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    admission.end(Ending.of(null, null));
  }
}
