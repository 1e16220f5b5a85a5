package dev.slidegate.internal.fleet;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a shared store. It is replaced, not repaired. A method that returns a future
 * never blocks, and fails it with a {@link NotAppliedException} if it is certain that nothing was
 * changed. Timeouts are the caller's business.
 */
public interface Link {
  /**
   * Applies operations in order, each as one atomic step on its key. The takes of a group are all
   * taken, or none.
   *
   * @param groups all with one {@linkplain Operation#route route}, unless this {@link #isOneServer}
   * @param mayRepeat to be asked before a second try. It starts the timeout again, or says that it
   *     has passed.
   * @return a reply for each operation. It is of use even long after the timeout.
   */
  CompletableFuture<List<Reply>> apply(List<List<Operation>> groups, BooleanSupplier mayRepeat);

  /** Runs calls of {@link #apply}, which may leave only when the last has been made. */
  default void together(Runnable calls) {
    calls.run();
  }

  Rows rows();

  /** When {@link #resetAll} last ran for a policy, in the store's microseconds, or -1. */
  CompletableFuture<Long> resetMicros(String policy);

  /**
   * Notes the time for so long, and forgets all of a policy's keys but for their places. It blocks.
   */
  void resetAll(String policy, long clockMicros, long rememberNanos);

  /** How often one of the instances should call {@link #tidy}, or null while there is no need. */
  @Nullable Duration tidyEvery();

  /** Deletes what has expired and does not go by itself. It blocks. */
  void tidy();

  /**
   * Learns what the next two methods tell, at first and whenever it may have changed. It blocks.
   */
  default void adapt() {}

  /** Whether one call may name any keys. */
  default boolean isOneServer() {
    return true;
  }

  /** Whether calls can be sent before earlier ones are answered, and keep their order. */
  default boolean pipelines() {
    return false;
  }

  /** Done once the threads that write calls and read replies have finished what they have now. */
  default Future<?> caughtUp() {
    return CompletableFuture.completedFuture(null);
  }

  /** False if the connection is known to be lost. */
  default boolean isConnected() {
    return true;
  }

  /** Whether the application has stopped the client that this link belongs to. */
  default boolean isShutDown() {
    return false;
  }

  void close();
}
