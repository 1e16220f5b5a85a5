package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Places;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.text.KeyDigests;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The present size of each key's adaptive limit on this instance. A key that it does not know has
 * the highest.
 */
public final class AdaptiveLimits {
  private static final int KEY_BYTES = 1024;
  private static final long MAX_IDLE_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final MemoryStore local;
  private final TimeSource time;
  private final Map<String, OfKey> byKey = new ConcurrentHashMap<>();

  private static final class OfKey {
    final Places bounds;
    final SizeSearch search;
    volatile long latestNanos;
    volatile @Nullable Sized sized;

    OfKey(Places bounds, long nowNanos) {
      this.bounds = bounds;
      this.search = new SizeSearch(bounds, nowNanos);
      this.latestNanos = nowNanos;
    }

    boolean isFor(Places places) {
      return bounds.min() == places.min() && bounds.max() == places.max();
    }
  }

  /** The latest result of {@link #sized}. */
  private record Sized(Limit configured, Limit present) {}

  AdaptiveLimits(MemoryStore local, TimeSource time) {
    this.local = local;
    this.time = time;
  }

  /** An adaptive limit as it applies to a key now. */
  Limit sized(String key, Limit limit) {
    OfKey own = byKey.get(KeyDigests.shortened(key));
    if (own == null || !own.isFor(Objects.requireNonNull(limit.concurrent()))) {
      return limit;
    }
    Places places = own.search.places();
    Sized sized = own.sized;
    if (sized == null
        || sized.present.places() != places.count()
        || !sized.configured.equals(limit)) {
      sized = new Sized(limit, limit.with(limit.rates(), places));
      own.sized = sized;
    }
    return sized.present;
  }

  /** Learns from a call that ends now, and still holds its place. */
  public void ended(String key, Places bounds, long startNanos, boolean success) {
    long nowNanos = time.nanos();
    String id = KeyDigests.shortened(key);
    OfKey own = byKey.get(id);
    if (own == null || !own.isFor(bounds)) {
      own =
          byKey.compute(
              id,
              (unused, known) -> {
                if (known != null && known.isFor(bounds)) {
                  return known;
                }
                return known != null || local.memory().tryReserve(KEY_BYTES)
                    ? new OfKey(bounds, nowNanos)
                    : null;
              });
    }
    if (own != null) {
      own.latestNanos = nowNanos;
      own.search.ended(nowNanos - startNanos, success, local.openCalls().places(key), nowNanos);
    }
  }

  /** The lowest size that a key has now, or 0 if nothing is adaptive. */
  public long lowest(Limit configured) {
    return byKey.values().stream()
        .mapToLong(own -> own.search.places().count())
        .min()
        .orElse(configured.isAdaptive() ? configured.places() : 0);
  }

  void sweep() {
    long nowNanos = time.nanos();
    forget(own -> nowNanos - own.latestNanos > MAX_IDLE_NANOS);
  }

  void forgetAll() {
    forget(own -> true);
  }

  private void forget(Predicate<OfKey> goes) {
    byKey.forEach(
        (id, own) -> {
          if (goes.test(own) && byKey.remove(id, own)) {
            local.memory().add(-KEY_BYTES);
          }
        });
  }
}
