package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;

/** Makes the store of each policy that says {@code store: redis}. */
@FunctionalInterface
public interface RemoteStores {
  /**
   * Makes one policy's store, without waiting for the network.
   *
   * @param limit the policy's configured limit, which has its name and its algorithm
   * @param local this instance's own windows for the policy, empty so far
   */
  Store create(Limit limit, RemoteSettings settings, LocalStore local, StoreCounts counts);
}
