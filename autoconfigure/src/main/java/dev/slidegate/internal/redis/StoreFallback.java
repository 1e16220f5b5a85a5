package dev.slidegate.internal.redis;

import dev.slidegate.Reason;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.registry.Counts;
import dev.slidegate.internal.registry.OnStoreFailure;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Verdict;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A policy's {@code on-store-failure}, decided on what this instance has admitted. */
final class StoreFallback {
  private static final long DENIED_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final OnStoreFailure choice;
  private final MemoryStore local;
  private final Counts counts;

  StoreFallback(OnStoreFailure choice, MemoryStore local, Counts counts) {
    this.choice = choice;
    this.local = local;
    this.counts = counts;
  }

  Verdict take(String key, Limit limit, long cost, long catchUpNanos) {
    counts.countFallback();
    return decide(limit, () -> local.take(key, limit, cost, catchUpNanos));
  }

  Verdict probe(String key, Limit limit, long ahead, long cost) {
    return decide(limit, () -> local.probe(key, limit, ahead, cost));
  }

  @Nullable Verdict knownRefusal(String key, Limit limit, long cost) {
    Verdict verdict = probe(key, limit, 0, cost);
    if (verdict.allowed()) {
      return null;
    }
    counts.countFallback();
    return verdict;
  }

  private Verdict decide(Limit limit, Supplier<Verdict> locally) {
    if (choice == OnStoreFailure.DENY) {
      return Verdict.unused(limit).refusedFor(Reason.STORE, DENIED_RETRY_NANOS);
    }
    Verdict verdict = locally.get();
    return choice == OnStoreFailure.ALLOW && !verdict.allowed() ? verdict.waved() : verdict;
  }
}
