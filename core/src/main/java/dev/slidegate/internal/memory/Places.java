package dev.slidegate.internal.memory;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.StoreDecision;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The calls that each key has in flight under {@code concurrent}. They are kept apart from its
 * windows, since neither a reset nor an overflow window has any say in them. A key's rates are
 * decided while its count is locked, which makes the two one step.
 */
final class Places {
  /** The count here, and the handle and the alarm of the call. */
  private static final int CALL_BYTES = 512;

  private final Map<Long, Long> inFlight = new ConcurrentHashMap<>();
  private final MemoryAccount memory;

  Places(MemoryAccount memory) {
    this.memory = memory;
  }

  long inFlight(long key) {
    return inFlight.getOrDefault(key, 0L);
  }

  /**
   * Decides a call, and has it hold a place if it passes and goes on.
   *
   * @param forced whether another store has admitted it already
   * @param rates decides the rest of the limit, and takes permits only if told that it may
   */
  StoreDecision take(
      long key,
      Limit limit,
      CallKind kind,
      boolean forced,
      Function<Boolean, StoreDecision> rates) {
    StoreDecision[] decision = new StoreDecision[1];
    inFlight.compute(
        key,
        (unused, held) -> {
          long free = limit.places() - (held == null ? 0 : held);
          boolean fits = forced || free > 0;
          StoreDecision byRates = rates.apply(fits);
          if (!fits || !byRates.allowed() || kind == CallKind.INSTANT) {
            decision[0] = byRates.withFreePlaces(limit, forced ? Math.max(1, free) : free);
            return held;
          }
          memory.add(CALL_BYTES);
          decision[0] = byRates.withPlace(limit, free - 1, () -> release(key));
          return held == null ? 1 : held + 1;
        });
    return decision[0];
  }

  private void release(long key) {
    inFlight.computeIfPresent(key, (unused, held) -> held == 1 ? null : held - 1);
    memory.add(-CALL_BYTES);
  }
}
