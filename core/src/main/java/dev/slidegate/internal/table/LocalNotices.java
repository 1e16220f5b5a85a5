package dev.slidegate.internal.table;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.text.KeyDigests;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Notices within this instance. A claim that there is no memory for is lost. */
public final class LocalNotices implements Notices {
  private static final int CLAIM_BYTES = 320;
  private static final CompletableFuture<Boolean> TAKEN = CompletableFuture.completedFuture(false);

  private final TimeSource time;
  private final MemoryAccount memory;

  /** By key, when each of its claims ends. The inner maps never change. */
  private final Map<String, Map<String, Long>> ends = new ConcurrentHashMap<>();

  public LocalNotices(TimeSource time, MemoryAccount memory) {
    this.time = time;
    this.memory = memory;
  }

  @Override
  public CompletableFuture<Boolean> claim(String key, String name, long durationNanos) {
    long nowNanos = time.nanos();
    String id = KeyDigests.shortened(key);
    if (isLive(ends.get(id), name, nowNanos)) {
      return TAKEN;
    }
    AtomicBoolean first = new AtomicBoolean();
    ends.compute(
        id,
        (unused, own) -> {
          Map<String, Long> more = own == null ? new HashMap<>(2) : new HashMap<>(own);
          if (isLive(own, name, nowNanos)
              || (more.put(name, nowNanos + durationNanos) == null
                  && !memory.tryReserve(CLAIM_BYTES))) {
            return own;
          }
          first.set(true);
          return Map.copyOf(more);
        });
    return CompletableFuture.completedFuture(first.get());
  }

  private static boolean isLive(@Nullable Map<String, Long> own, String name, long nowNanos) {
    return own != null && own.getOrDefault(name, Long.MIN_VALUE) > nowNanos;
  }

  /** Every reset passes through this instance, so there is nothing to find out. */
  @Override
  public void recheck(String key) {}

  @Override
  public void forget(String key) {
    if (!ends.isEmpty()) {
      keepOnly(KeyDigests.shortened(key), Long.MAX_VALUE);
    }
  }

  @Override
  public void forgetAll() {
    ends.keySet().forEach(id -> keepOnly(id, Long.MAX_VALUE));
  }

  @Override
  public void sweep() {
    long nowNanos = time.nanos();
    ends.forEach(
        (id, own) -> {
          if (Collections.min(own.values()) <= nowNanos) {
            keepOnly(id, nowNanos);
          }
        });
  }

  private void keepOnly(String id, long endingAfterNanos) {
    ends.computeIfPresent(
        id,
        (unused, own) -> {
          Map<String, Long> kept = new HashMap<>(own);
          kept.values().removeIf(endNanos -> endNanos <= endingAfterNanos);
          memory.add((long) CLAIM_BYTES * (kept.size() - own.size()));
          return kept.isEmpty() ? null : Map.copyOf(kept);
        });
  }
}
