package dev.slidegate.internal.registry;

import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.window.Store;

/** Makes the store of each policy that says {@code store: redis}. */
@FunctionalInterface
public interface RemoteStores {

  /**
   * Makes one policy's store, without waiting for the network.
   *
   * @param local this instance's own windows for the policy, empty so far
   * @param counts where round trips and fallbacks are reported
   */
  Store create(PolicySpec policy, MemoryStore local, Counts counts);
}
