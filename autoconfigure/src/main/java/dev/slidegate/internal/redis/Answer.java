package dev.slidegate.internal.redis;

import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Receipt;
import dev.slidegate.internal.window.Verdict;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A script's reply to one decision: the wait, or when it was admitted, and each rate's reading. */
final class Answer {
  /** Longer waits are cut to this, which leaves room to add a time to one. */
  private static final double MAX_MICROS = 0x1p61 / 1000;

  final Limit limit;
  final long waitNanos;
  final long takenMicros;
  final long generation;

  /** Each rate's remaining permits and reset time, in pairs. */
  private final long[] readings;

  Answer(Limit limit, ByteBuffer reply) {
    reply.order(ByteOrder.LITTLE_ENDIAN);
    this.limit = limit;
    waitNanos = nanos(reply.getDouble());
    takenMicros = (long) reply.getDouble();
    generation = (long) reply.getDouble();
    readings = new long[2 * limit.size()];
    for (int i = 0; i < readings.length; i += 2) {
      readings[i] = (long) reply.getDouble();
      readings[i + 1] = nanos(reply.getDouble());
    }
  }

  static int bytes(Limit limit) {
    return (3 + 2 * limit.size()) * Double.BYTES;
  }

  Verdict taken(Receipt receipt) {
    return Verdict.taken(limit, readings[0], readings[1], more(0), receipt, takenMicros * 1000);
  }

  /** The verdict as it stands some time after the reply. */
  Verdict untaken(long ageNanos) {
    long resetNanos = Math.max(0, readings[1] - ageNanos);
    return Verdict.untaken(
        limit, readings[0], resetNanos, more(ageNanos), Math.max(0, waitNanos - ageNanos));
  }

  private long[] more(long ageNanos) {
    if (limit.size() == 1) {
      return Verdict.NO_MORE;
    }
    long[] more = Arrays.copyOfRange(readings, 2, readings.length);
    for (int i = 1; i < more.length; i += 2) {
      more[i] = Math.max(0, more[i] - ageNanos);
    }
    return more;
  }

  private static long nanos(double micros) {
    return 1000 * (long) Math.min(micros, MAX_MICROS);
  }
}
