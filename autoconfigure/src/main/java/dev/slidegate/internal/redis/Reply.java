package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.StoreDecision;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A script's reply to one decision: the wait, or when it was admitted, and each rate's reading. */
final class Reply {
  /** Longer waits are cut to this, which leaves room to add a time to one. */
  private static final double MAX_MICROS = 0x1p61 / 1000;

  final Limit limit;
  final long waitNanos;
  final long takenMicros;
  final long generation;

  private final long[] remaining;
  private final long[] resetNanos;

  Reply(Limit limit, ByteBuffer reply) {
    reply.order(ByteOrder.LITTLE_ENDIAN);
    this.limit = limit;
    waitNanos = nanos(reply.getDouble());
    takenMicros = (long) reply.getDouble();
    generation = (long) reply.getDouble();
    remaining = new long[limit.size()];
    resetNanos = new long[limit.size()];
    for (int rate = 0; rate < limit.size(); rate++) {
      remaining[rate] = (long) reply.getDouble();
      resetNanos[rate] = nanos(reply.getDouble());
    }
  }

  static int bytes(Limit limit) {
    return (3 + 2 * limit.size()) * Double.BYTES;
  }

  StoreDecision taken(Receipt receipt) {
    return StoreDecision.taken(
        limit, remaining[0], resetNanos[0], more(0), receipt, takenMicros * 1000);
  }

  /** The decision as it stands some time after the reply. */
  StoreDecision untaken(long ageNanos) {
    long firstResetNanos = Math.max(0, resetNanos[0] - ageNanos);
    return StoreDecision.untaken(
        limit, remaining[0], firstResetNanos, more(ageNanos), Math.max(0, waitNanos - ageNanos));
  }

  private long[] more(long ageNanos) {
    long[] more = StoreDecision.newMore(limit);
    for (int rate = 1; rate < limit.size(); rate++) {
      StoreDecision.note(more, rate, remaining[rate], Math.max(0, resetNanos[rate] - ageNanos));
    }

    return more;
  }

  private static long nanos(double micros) {
    return 1000 * (long) Math.min(micros, MAX_MICROS);
  }
}
