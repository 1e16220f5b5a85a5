package dev.slidegate.internal.call;

import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A message or a batch that a container has handed to a listener, on the container's thread.
 *
 * <p>A listener that cannot go on waiting is skipped: it returns without having run, since an
 * exception would reach the application's error handlers. The container's adapter then finds the
 * delivery put back, and keeps it from being acknowledged.
 */
public abstract class Delivery implements Exchange {
  private @Nullable BooleanSupplier awaitTurn;

  /** Once this is true no listener runs, so that no message overtakes one that was put back. */
  public abstract boolean isStopping();

  /**
   * Does what the broker asks of a live consumer, several times a second while the listener waits.
   *
   * @return false if the delivery has to be put back
   */
  public boolean keepAlive() {
    return true;
  }

  /** Has later batches cut to this part of the present one, and says whether that is possible. */
  public boolean shrinkTo(double part) {
    return false;
  }

  /**
   * Notes that the listener was skipped.
   *
   * @param awaitTurn blocks until the listener could run, and gives false if the application ends
   *     first
   */
  public final void putBack(BooleanSupplier awaitTurn) {
    this.awaitTurn = awaitTurn;
  }

  public final boolean isPutBack() {
    return awaitTurn != null;
  }

  /** For a delivery that was put back, and from any thread. */
  public final boolean awaitTurn() {
    return Objects.requireNonNull(awaitTurn).getAsBoolean();
  }
}
