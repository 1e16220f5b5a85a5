package dev.slidegate.internal.waiting;

import dev.slidegate.internal.store.Share;
import java.util.function.DoubleSupplier;

/**
 * How a call stands with its share. Amounts are fractions of the key's limit, in the part of which
 * they are most.
 *
 * @param held reads what the share holds now on this instance
 */
public record Demand(Share share, double wanted, DoubleSupplier held) {
  double wantedByWeight() {
    return wanted / share.weight();
  }

  double heldByWeight() {
    return held.getAsDouble() / share.weight();
  }
}
