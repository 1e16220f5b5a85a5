package dev.slidegate.internal.table;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Small tables that every instance holds a copy of. The defaults are those of a lone instance. */
public interface SharedState extends AutoCloseable {
  CompletableFuture<?> FRESH = CompletableFuture.completedFuture(true);

  /** One of a policy's tables. The same names give the same table. */
  SharedTable table(String policy, String name, int maxRows);

  /** Text of bounded length by which tables know a key. */
  String id(String key);

  /** Text that the store takes for the key with this id. */
  String keyOf(String id);

  /** The secret under which keys are labelled. */
  byte[] labelSecret();

  /** Whether other instances see any of this. */
  boolean isFleetWide();

  /**
   * Says that the copies are in use. If they had been resting, it completes once they are up to
   * date or the store's timeout has passed. It never fails.
   */
  default CompletableFuture<?> whenFresh() {
    return FRESH;
  }

  /** Whether the overrides and closed keys that have been written outlive this process. */
  default boolean outlivesRestart() {
    return isFleetWide();
  }

  /** How many instances were alive when this one last heard, itself included. */
  default int instances() {
    return 1;
  }

  /** A policy's name as it was spelt when the store first met it. */
  default String storedName(String policy) {
    return policy;
  }

  /**
   * Tells a listener when the store has come back empty, with an id that is the same on every
   * instance.
   */
  default void onLoss(Consumer<String> listener) {}

  /** The copy of what all instances have published. Null where there are no others. */
  default @Nullable TableCopy published() {
    return null;
  }

  default void publish(Publisher publisher) {}

  /** Has the next poll ask the publisher. */
  default void publishSoon() {}

  /** Stops counting as one of the fleet's instances. */
  default void leave() {}

  @Override
  default void close() {}
}
