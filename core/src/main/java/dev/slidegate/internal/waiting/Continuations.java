package dev.slidegate.internal.waiting;

import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs callers' code after a wait or a round trip, with the context that each caller had. */
public final class Continuations implements AutoCloseable {
  private final ContinuationPool ownPool = new ContinuationPool();
  private final Supplier<@Nullable Executor> executor;
  private final UnaryOperator<Runnable> decorator;

  /**
   * Creates the runner.
   *
   * @param executor the application's, or null for Slidegate's own pool
   * @param decorator reads the current thread's context, and restores it around a task
   */
  public Continuations(Supplier<@Nullable Executor> executor, UnaryOperator<Runnable> decorator) {
    this.executor = executor;
    this.decorator = decorator;
  }

  /** Takes the context from the current thread now, and runs one task in it later. */
  public Executor forCaller() {
    AtomicReference<Runnable> slot = new AtomicReference<>();
    Runnable inContext = decorator.apply(() -> Objects.requireNonNull(slot.get()).run());
    Executor chosen = Objects.requireNonNullElse(executor.get(), ownPool);
    return task -> {
      slot.set(task);
      chosen.execute(inContext);
    };
  }

  @Override
  public void close() {
    ownPool.close();
  }
}
