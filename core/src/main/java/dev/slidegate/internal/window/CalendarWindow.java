package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.WideMath;

/*
 * One counter that starts afresh by the key's calendar. An open period keeps the end that it was
 * given, so a change of zone or billing day frees nothing. That end is remembered for half a period
 * more, since the next period must last at least so long.
 */
final class CalendarWindow extends Window {
  private static final long NONE = Long.MIN_VALUE;

  /** On the wall clock. */
  private long endEpochNanos = NONE;

  private long openedNanos;
  private long count;

  /** Keys share a period only with keys whose calendar is the same, or it would end too soon. */
  private boolean shared;

  CalendarWindow(Rate rate) {
    super(rate);
  }

  @Override
  public boolean counts(Rate other) {
    BillingCalendar own = rate.calendar();
    return super.counts(other)
        && (!shared
            || (own.billingDay() == other.calendar().billingDay()
                && own.zone().equals(other.calendar().zone())));
  }

  @Override
  public void setShared(boolean shared) {
    this.shared = shared;
  }

  @Override
  public boolean isEmpty(long nowNanos) {
    return epochNanos(rate, nowNanos)
        >= endEpochNanos + BillingCalendar.halfPeriodNanos(rate.kind());
  }

  @Override
  public long used(Rate rate, long nowNanos) {
    return epochNanos(rate, nowNanos) < endEpochNanos ? count : 0;
  }

  @Override
  public long waitNanos(Rate rate, long ahead, long cost, long nowNanos) {
    long excess = ahead + cost - remaining(rate, nowNanos);
    if (excess <= 0) {
      return 0;
    }
    long wholePeriods = (excess - 1) / rate.count();
    return WideMath.mulAddDiv(wholePeriods, rate.windowNanos(), resetNanos(rate, nowNanos), 1);
  }

  /** The time to the turn, even while nothing counts. */
  @Override
  public long resetNanos(Rate rate, long nowNanos) {
    return end(rate, nowNanos) - epochNanos(rate, nowNanos);
  }

  @Override
  public long clearNanos(Rate rate, long nowNanos) {
    return used(rate, nowNanos) == 0 ? 0 : resetNanos(rate, nowNanos);
  }

  @Override
  public void add(Rate rate, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    adopt(rate);
    if (epochNanos(rate, nowNanos) >= endEpochNanos) {
      endEpochNanos = end(rate, nowNanos);
      openedNanos = nowNanos;
      count = 0;
    }
    count = Math.min(WideMath.HUGE, count + cost);
  }

  @Override
  public void giveBack(long cost, long addedNanos) {
    if (addedNanos >= openedNanos) {
      count -= cost;
    }
  }

  @Override
  public long bytes() {
    return ObjectSizes.of(25, 2);
  }

  @Override
  public Window copy() {
    CalendarWindow copy = new CalendarWindow(rate);
    copy.endEpochNanos = endEpochNanos;
    copy.openedNanos = openedNanos;
    copy.count = count;
    copy.shared = shared;
    return copy;
  }

  private long end(Rate rate, long nowNanos) {
    long epochNanos = epochNanos(rate, nowNanos);
    long end = endEpochNanos;
    return epochNanos < end ? end : rate.calendar().periodEnd(rate.kind(), epochNanos, end);
  }

  private static long epochNanos(Rate rate, long nowNanos) {
    return nowNanos + rate.calendar().driftNanos();
  }
}
