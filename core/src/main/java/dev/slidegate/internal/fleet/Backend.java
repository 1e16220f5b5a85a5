package dev.slidegate.internal.fleet;

import dev.slidegate.internal.store.StoreKind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A kind of shared store, such as Redis. It knows how to connect, and nothing of the rules above.
 */
public interface Backend {
  /** With the time that a renewal may be on its way, a dead instance's places last under 15 s. */
  Duration LEASE = Duration.ofSeconds(14);

  StoreKind kind();

  /** Connects, which may take as long as the client's own timeouts. */
  Link connect();

  /** Whether the store answered, with an error that no waiting will mend. */
  boolean rejectsForGood(Throwable failure);

  /** False while the application's client is stopped. Its silence is then no fault of the store. */
  default boolean isRunning() {
    return true;
  }

  /** Null if it keeps no credits and no history. */
  default @Nullable Ledger ledger() {
    return null;
  }

  /** How long a place is held unless it is renewed. */
  default Duration lease() {
    return LEASE;
  }
}
