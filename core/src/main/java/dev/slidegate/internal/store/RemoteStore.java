package dev.slidegate.internal.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A store that some decisions take a round trip to. */
public interface RemoteStore extends Store {
  /**
   * Sends the requests of one call, which may be for any policies on the same server, and does not
   * block. Requests for one key are decided, and their results completed, in the order sent.
   *
   * <p>If a binding request is refused, the store may leave the others untaken. The caller gives
   * back what was taken all the same.
   *
   * @return a decision for each request, within the store's timeout. It never fails, since a store
   *     that cannot answer decides by {@code on-store-failure}. It completes on a thread that must
   *     not be blocked.
   */
  CompletableFuture<List<StoreDecision>> decide(List<StoreRequest> requests);
}
