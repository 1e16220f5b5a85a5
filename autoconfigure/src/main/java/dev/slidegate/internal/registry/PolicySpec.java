package dev.slidegate.internal.registry;

import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.window.Algorithm;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Shape;
import java.util.List;
import java.util.Map;

/**
 * A policy's checked settings, as far as they concern counting and waiting.
 *
 * @param tiers limits by tier name, as written
 */
public record PolicySpec(
    String name,
    Shape shape,
    Limit limit,
    Map<String, Limit> tiers,
    Mode mode,
    Patience patience,
    Storage storage) {

  /** How long, and how many, callers may wait. */
  public record Patience(long maxWaitNanos, int maxQueue, int maxBlockedThreads) {
    public static final Patience DEFAULT = new Patience(0, 100, 50);
  }

  /** Where windows are kept, and how many this instance holds. */
  public record Storage(StoreKind kind, int maxKeys, OnStoreFailure onFailure) {}

  /** A policy with nothing set but its limit. */
  public static PolicySpec plain(String name, String limitText, StoreKind store) {
    Shape shape = Shape.of(Algorithm.SLIDING_WINDOW);
    Limit limit = shape.limit(name, limitText);
    Storage storage =
        new Storage(store, MemoryStore.defaultMaxKeys(List.of(limit)), OnStoreFailure.LOCAL);
    return new PolicySpec(name, shape, limit, Map.of(), Mode.ENFORCE, Patience.DEFAULT, storage);
  }
}
