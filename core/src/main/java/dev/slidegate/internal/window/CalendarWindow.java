package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.WideMath;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.ZoneId;

/*
 * One counter that starts afresh by the key's calendar. An open period keeps the end that it was
 * given, so a change of zone or billing day frees nothing. That end is remembered for half a period
 * more, since the next period must last at least so long.
 *
 * A period that is opened under a guessed calendar is given no end. It ends at the first boundary
 * after its latest call, by whichever calendar asks, until a call brings the true one.
 */
public final class CalendarWindow extends Window {
  private static final long NONE = Long.MIN_VALUE;

  /** On the wall clock: the period's end or, if it is guessed, the time of its latest call. */
  private long epochNanos = NONE;

  private long openedNanos;
  private long count;
  private boolean guessed;

  /** Keys share a period only with keys whose calendar is the same, or it would end too soon. */
  private boolean shared;

  /** How much of the quota it started from as a copy, rounded up. Two bytes are to spare for it. */
  private char inheritedPercent;

  private long address;

  CalendarWindow(Rate rate) {
    super(rate);
  }

  /** Where it was last stored. It is 0 again once more than its count has changed. */
  public long address() {
    return address;
  }

  public void storedAt(long newAddress) {
    address = newAddress;
  }

  /** The permits of the period that was opened last. */
  public long count() {
    return count;
  }

  /** About how many of those were not taken over from an overflow window. */
  public long ownCount() {
    return count - inheritedPercent * rate.count() / 100;
  }

  public void restoreCount(long stored) {
    count = stored;
  }

  @Override
  public boolean counts(Rate other) {
    return super.counts(other) && (!shared || rate.calendar().turnsWith(other.calendar()));
  }

  @Override
  public void setShared(boolean shared) {
    if (this.shared != shared) {
      this.shared = shared;
      address = 0;
    }
  }

  @Override
  public boolean isEmpty(long nowNanos) {
    return wallNanos(rate, nowNanos)
        >= epochNanos + (guessed ? 3 : 1) * BillingCalendar.halfPeriodNanos(rate.kind());
  }

  @Override
  public long used(Rate rate, long nowNanos) {
    return wallNanos(rate, nowNanos) < latestEnd(rate) ? count : 0;
  }

  @Override
  public long waitNanos(Rate rate, long ahead, long cost, long nowNanos) {
    long excess = ahead + cost - remaining(rate, nowNanos);
    if (excess <= 0) {
      return 0;
    }
    long wholePeriods = (excess - 1) / Math.max(1, rate.capacity());
    return WideMath.mulAddDiv(wholePeriods, rate.windowNanos(), resetNanos(rate, nowNanos), 1);
  }

  /** The time to the turn, even while nothing counts. */
  @Override
  public long resetNanos(Rate rate, long nowNanos) {
    return end(rate, nowNanos) - wallNanos(rate, nowNanos);
  }

  @Override
  public long clearNanos(Rate rate, long nowNanos) {
    return used(rate, nowNanos) == 0 ? 0 : resetNanos(rate, nowNanos);
  }

  @Override
  public void add(Rate rate, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    adopt(rate);
    boolean opens = wallNanos(rate, nowNanos) >= latestEnd(rate);
    if (opens || guessed) {
      address = 0;
      epochNanos = rate.calendar().guessed() ? wallNanos(rate, nowNanos) : end(rate, nowNanos);
      guessed = rate.calendar().guessed();
    }
    if (opens) {
      openedNanos = nowNanos;
      count = 0;
      inheritedPercent = 0;
    }
    count = Math.min(WideMath.HUGE, count + cost);
  }

  @Override
  public void giveBack(long cost, long addedNanos) {
    if (addedNanos >= openedNanos) {
      count = Math.max(0, count - cost);
    }
  }

  @Override
  public long bytes() {
    return ObjectSizes.of(36, 2);
  }

  @Override
  public Window orMore(Algorithm algorithm, Window other, long nowNanos) {
    CalendarWindow both = (CalendarWindow) other.copy();
    if (used(rate, nowNanos) > 0) {
      both.epochNanos = Math.max(latestEnd(rate), both.latestEnd(both.rate));
      both.guessed = false;
      both.count = Math.max(count, both.count);
    }
    return both;
  }

  @Override
  public Window copy() {
    CalendarWindow copy = new CalendarWindow(rate);
    copy.epochNanos = epochNanos;
    copy.openedNanos = openedNanos;
    copy.count = count;
    copy.guessed = guessed;
    copy.shared = shared;
    copy.inheritedPercent =
        (char) Math.min(Character.MAX_VALUE, Math.ceil(100.0 * count / Math.max(1, rate.count())));
    return copy;
  }

  @Override
  char type() {
    return switch (rate.kind()) {
      case DAY -> 'D';
      case WEEK -> 'W';
      default -> 'M';
    };
  }

  @Override
  void writeState(DataOutput out) throws IOException {
    out.writeLong(epochNanos);
    out.writeLong(openedNanos);
    out.writeLong(count);
    out.writeBoolean(guessed);
    out.writeBoolean(shared);
    out.writeByte(rate.calendar().billingDay());
    out.writeUTF(rate.calendar().zone().getId());
  }

  @Override
  void readState(DataInput in) throws IOException {
    epochNanos = in.readLong();
    openedNanos = in.readLong();
    count = in.readLong();
    guessed = in.readBoolean();
    shared = in.readBoolean();
    int billingDay = in.readByte();
    rate = rate.in(new BillingCalendar(ZoneId.of(in.readUTF()), billingDay, 0));
  }

  /** The end of the period that was opened last. */
  private long latestEnd(Rate rate) {
    long stored = epochNanos;
    return guessed && stored != NONE ? rate.calendar().boundaryAfter(rate.kind(), stored) : stored;
  }

  private long end(Rate rate, long nowNanos) {
    long wallNanos = wallNanos(rate, nowNanos);
    long end = latestEnd(rate);
    return wallNanos < end ? end : rate.calendar().periodEnd(rate.kind(), wallNanos, end);
  }

  private static long wallNanos(Rate rate, long nowNanos) {
    return nowNanos + rate.calendar().driftNanos();
  }
}
