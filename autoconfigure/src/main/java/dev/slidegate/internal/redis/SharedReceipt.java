package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.Leases.Lease;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.StoreDecision;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A call that counts both in this instance's table and for the fleet.
 *
 * @param own the table's decision
 * @param refund gives permits back for the fleet
 * @param lease null if the call holds no place
 */
record SharedReceipt(StoreDecision own, LongConsumer refund, Leases leases, @Nullable Lease lease)
    implements Receipt {
  @Override
  public void giveBack(Limit limit, long cost, long takenNanos) {
    if (!limit.withoutPlaces().isUnlimited()) {
      own.giveBack(cost);
      refund.accept(cost);
    }
  }

  @Override
  public boolean holdsPlace() {
    return lease != null;
  }

  @Override
  public void releasePlace() {
    own.releasePlace();
    if (lease != null) {
      leases.release(lease);
    }
  }
}
