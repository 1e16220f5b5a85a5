package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.RoundTrip;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import java.util.concurrent.CompletableFuture;

/** A shared store that waits for its round trips, so that a test reads like one of memory. */
record BlockingStore(Store remote) {
  StoreDecision take(String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    return decide(StoreRequest.take(key, limit, cost, kind, catchUpNanos));
  }

  StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    return decide(StoreRequest.probe(key, limit, ahead, cost));
  }

  StoreDecision decide(StoreRequest request) {
    RoundTrip trip = new RoundTrip();
    CompletableFuture<StoreDecision> decision = remote.decide(request, trip);
    trip.send();
    return decision.join();
  }

  void charge(String key, Limit limit, long cost) {
    remote.charge(key, limit, cost);
  }

  CompletableFuture<KeyUsage> usage(String key, Limit limit) {
    return remote.usage(key, limit);
  }

  boolean isAvailable() {
    return remote.isAvailable();
  }

  void reset(String key) {
    remote.reset(key);
  }

  void resetAll() {
    remote.resetAll();
  }

  /** Null if that would need a round trip. */
  StoreDecision takeHere(String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    return remote
        .decide(StoreRequest.take(key, limit, cost, kind, catchUpNanos), new RoundTrip())
        .getNow(null);
  }
}
