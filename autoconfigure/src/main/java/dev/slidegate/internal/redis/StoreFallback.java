package dev.slidegate.internal.redis;

import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreDecision;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A policy's {@code on-store-failure}, decided on what this instance has admitted. */
final class StoreFallback {
  private static final long DENIED_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final OnStoreFailure choice;
  private final LocalStore local;
  private final StoreCounts counts;

  StoreFallback(OnStoreFailure choice, LocalStore local, StoreCounts counts) {
    this.choice = choice;
    this.local = local;
    this.counts = counts;
  }

  StoreDecision take(String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    counts.countFallback();
    return decide(limit, () -> local.take(key, limit, cost, kind, catchUpNanos));
  }

  StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    return decide(limit, () -> local.probe(key, limit, ahead, cost));
  }

  private StoreDecision decide(Limit limit, Supplier<StoreDecision> locally) {
    if (choice == OnStoreFailure.DENY) {
      return StoreDecision.unused(limit).refusedFor(Reason.STORE, DENIED_RETRY_NANOS);
    }
    StoreDecision decision = locally.get();
    return choice == OnStoreFailure.ALLOW && !decision.allowed() ? decision.letThrough() : decision;
  }
}
