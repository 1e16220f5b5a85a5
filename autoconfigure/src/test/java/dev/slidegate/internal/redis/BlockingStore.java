package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A remote store that waits for its round trips, so that a test reads like one of memory. */
record BlockingStore(RemoteStore remote) implements Store {
  @Override
  public StoreDecision take(String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    StoreDecision known = remote.take(key, limit, cost, kind, catchUpNanos);
    return known != null
        ? known
        : send(new StoreRequest(remote, key, limit, cost, kind, 0, catchUpNanos, true));
  }

  @Override
  public StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    StoreDecision known = remote.probe(key, limit, ahead, cost);
    return known != null
        ? known
        : send(new StoreRequest(remote, key, limit, cost, null, ahead, 0, true));
  }

  private StoreDecision send(StoreRequest request) {
    return remote.decide(List.of(request)).join().get(0);
  }

  @Override
  public void charge(String key, Limit limit, long cost) {
    remote.charge(key, limit, cost);
  }

  @Override
  public CompletableFuture<KeyUsage> usage(String key, Limit limit) {
    return remote.usage(key, limit);
  }

  @Override
  public boolean isAvailable() {
    return remote.isAvailable();
  }

  @Override
  public void reset(String key) {
    remote.reset(key);
  }

  @Override
  public void resetAll() {
    remote.resetAll();
  }

  @Override
  public void sweep() {
    remote.sweep();
  }
}
