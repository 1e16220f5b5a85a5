package dev.slidegate.internal.redis.script;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.StoreDecision;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;

/** The script's reply to one request: how it ended, and a reading for each part of the limit. */
@SuppressWarnings("EnumOrdinal") // Parts index an array.
public final class Reply {
  /** Longer waits are cut to this, which leaves room to add a time to one. */
  private static final double MAX_MICROS = 0x1p61 / 1000;

  private static final int REMAINING = 0;
  private static final int RESET = 1;
  private static final int USED = 2;
  private static final int CLEAR = 3;
  private static final int FIELDS = 4;
  private static final int HEAD_FIELDS = 5;

  private final Limit limit;
  private final long[] readings;

  /** For each part, when it was taken and in which generation of its key. */
  private final long[] stamps = new long[2 * Part.ALL.size()];

  private long waitNanos;
  private long granted;
  private boolean taken;
  private boolean outOfMemory;

  /** Reads on from the buffer's position. */
  Reply(Limit limit, List<Part> parts, ByteBuffer reply, ScriptClock clock) {
    reply.order(ByteOrder.LITTLE_ENDIAN);
    this.limit = limit;
    this.readings = new long[FIELDS * limit.size()];
    for (Part part : parts) {
      double waitMicros = reply.getDouble();
      outOfMemory = waitMicros < 0;
      waitNanos = part == Part.PLACES ? waitNanos : Math.max(waitNanos, nanos(waitMicros));
      stamps[2 * part.ordinal()] = (long) reply.getDouble();
      stamps[2 * part.ordinal() + 1] = (long) reply.getDouble();
      taken = takenMicros(part) >= 0;
      long serverMicros = (long) reply.getDouble();
      granted = (long) reply.getDouble();
      if (part == Part.CALENDAR) {
        clock.heard(serverMicros);
      }
      for (int index = 0; index < limit.size(); index++) {
        if (Part.of(limit.rate(index)) == part) {
          readings[FIELDS * index + REMAINING] = (long) reply.getDouble();
          readings[FIELDS * index + RESET] = nanos(reply.getDouble());
          readings[FIELDS * index + USED] = (long) reply.getDouble();
          readings[FIELDS * index + CLEAR] = nanos(reply.getDouble());
        }
      }
    }
  }

  static int bytes(int rates) {
    return (HEAD_FIELDS + rates * FIELDS) * Double.BYTES;
  }

  public Limit limit() {
    return limit;
  }

  public boolean isTaken() {
    return taken;
  }

  /** Whether Redis is full and does not have the key, so that the reply says nothing else. */
  public boolean isOutOfMemory() {
    return outOfMemory;
  }

  /** How many permits a prefetch took. */
  public long granted() {
    return granted;
  }

  /** How long the rates hold the call back. */
  public long waitNanos() {
    return waitNanos;
  }

  public long remaining(int index) {
    return readings[FIELDS * index + REMAINING];
  }

  public long used(int index) {
    return readings[FIELDS * index + USED];
  }

  /** The time until nothing counts under a rate. */
  public long clearNanos(int index) {
    return readings[FIELDS * index + CLEAR];
  }

  long takenMicros(Part part) {
    return stamps[2 * part.ordinal()];
  }

  long generation(Part part) {
    return stamps[2 * part.ordinal() + 1];
  }

  /**
   * A call has passed, and the instance holds so many spare permits that the reply counts as used.
   */
  public StoreDecision taken(Receipt receipt, long spare) {
    return StoreDecision.taken(
        limit, remaining(0) + spare, resetNanos(0, 0), more(limit, 0, spare), receipt, 0);
  }

  /** The decision as it stands some time after the reply. */
  public StoreDecision untaken(long ageNanos) {
    Limit rates = limit.withoutPlaces();
    StoreDecision byRates =
        rates.isUnlimited()
            ? StoreDecision.unused(rates)
            : StoreDecision.untaken(
                rates,
                remaining(0),
                resetNanos(0, ageNanos),
                more(rates, ageNanos, 0),
                Math.max(0, waitNanos - ageNanos));
    return limit.hasPlaces() ? byRates.withFreePlaces(limit, remaining(limit.size() - 1)) : byRates;
  }

  public KeyUsage usage() {
    return new KeyUsage(
        IntStream.range(0, limit.size())
            .mapToObj(
                index ->
                    KeyUsage.Part.of(
                        limit.rate(index), used(index), remaining(index), clearNanos(index)))
            .toList(),
        null,
        false);
  }

  private long[] more(Limit of, long ageNanos, long spare) {
    long[] more = StoreDecision.newMore(of);
    for (int index = 1; index < of.size(); index++) {
      StoreDecision.note(more, index, remaining(index) + spare, resetNanos(index, ageNanos));
    }
    return more;
  }

  private long resetNanos(int index, long ageNanos) {
    return Math.max(0, readings[FIELDS * index + RESET] - ageNanos);
  }

  private static long nanos(double micros) {
    long whole = (long) Math.min(micros, MAX_MICROS);
    return whole * 1000;
  }
}
