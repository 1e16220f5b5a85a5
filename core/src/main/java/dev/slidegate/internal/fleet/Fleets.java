package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.store.StoreKind;
import org.jspecify.annotations.Nullable;

/** Connects to a kind of shared store, when the first policy needs it. */
public interface Fleets {
  /** Has every policy count in memory, whatever its store. */
  Fleets NONE = (kind, policy, time) -> null;

  /**
   * Returns null to have the policies of that store count in memory.
   *
   * @param policy the one that needs it, for error messages
   */
  @Nullable Fleet join(StoreKind kind, String policy, TimeSource time);
}
