package dev.slidegate.internal.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A shared store did not confirm a reset, an override, a pause or another write. */
public final class StoreWriteException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  private final String store;
  private final boolean mayTakeEffect;

  /** Takes the store's name as the start of a sentence. */
  public StoreWriteException(String store, boolean mayTakeEffect, @Nullable Throwable cause) {
    super(
        mayTakeEffect
            ? "Not known: "
                + store
                + " did not confirm the change, which may still take effect. Look again when it is back."
            : "Not done: " + store + " did not take the change. Repeat it when it is back.",
        cause);
    this.store = store;
    this.mayTakeEffect = mayTakeEffect;
  }

  /** Blocks for a write, and throws what it failed with. */
  public static <T> T confirmed(CompletableFuture<T> write) {
    try {
      return write.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Runs writes that belong together. Once one is done, the whole is no longer "not done". */
  public static void inSteps(List<Runnable> steps) {
    for (int step = 0; step < steps.size(); step++) {
      try {
        steps.get(step).run();
      } catch (StoreWriteException e) {
        throw step == 0 || e.mayTakeEffect ? e : new StoreWriteException(e.store, true, e);
      }
    }
  }

  /** False if the write has had no effect, and never will. */
  public boolean mayTakeEffect() {
    return mayTakeEffect;
  }
}
