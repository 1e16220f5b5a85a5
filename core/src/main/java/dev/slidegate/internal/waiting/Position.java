package dev.slidegate.internal.waiting;

import dev.slidegate.internal.store.Share;
import org.jspecify.annotations.Nullable;

/** A waiter in a queue. It has no demand if it has no share. */
record Position(Waiter waiter, long permits, long deadlineNanos, @Nullable Demand demand) {
  @Nullable Share share() {
    return demand == null ? null : demand.share();
  }
}
