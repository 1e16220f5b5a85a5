package dev.slidegate.internal.store;

import dev.slidegate.internal.time.Timing;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/** How a policy's remote store has answered since the start. */
public class StoreCounts {
  private final LongAdder fallbacks = new LongAdder();
  private final Map<StoreCall, Timing> storeCalls = new EnumMap<>(StoreCall.class);

  /** How a request to the store ended. */
  public enum StoreCall {
    SUCCESS,
    TIMEOUT,
    ERROR
  }

  public StoreCounts() {
    for (StoreCall outcome : StoreCall.values()) {
      storeCalls.put(outcome, new Timing());
    }
  }

  public final void countFallback() {
    fallbacks.increment();
  }

  public final long fallbacks() {
    return fallbacks.sum();
  }

  public final Timing storeCalls(StoreCall outcome) {
    return Objects.requireNonNull(storeCalls.get(outcome));
  }
}
