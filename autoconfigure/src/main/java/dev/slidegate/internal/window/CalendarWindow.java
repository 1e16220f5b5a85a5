package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Quota;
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

  CalendarWindow(Quota quota) {
    super(quota);
  }

  @Override
  public boolean counts(Quota rate) {
    BillingCalendar own = quota.calendar();
    return super.counts(rate)
        && (!shared
            || (own.billingDay() == rate.calendar().billingDay()
                && own.zone().equals(rate.calendar().zone())));
  }

  @Override
  public void setShared(boolean shared) {
    this.shared = shared;
  }

  @Override
  public boolean isEmpty(long nowNanos) {
    return epochNanos(quota, nowNanos)
        >= endEpochNanos + BillingCalendar.halfPeriodNanos(quota.kind());
  }

  @Override
  public long used(Quota quota, long nowNanos) {
    return epochNanos(quota, nowNanos) < endEpochNanos ? count : 0;
  }

  @Override
  public long waitNanos(Quota quota, long ahead, long cost, long nowNanos) {
    long excess = ahead + cost - remaining(quota, nowNanos);
    if (excess <= 0) {
      return 0;
    }
    long wholePeriods = (excess - 1) / quota.count();
    return WideMath.mulAddDiv(wholePeriods, quota.windowNanos(), resetNanos(quota, nowNanos), 1);
  }

  /** The time to the turn, even while nothing counts. */
  @Override
  public long resetNanos(Quota quota, long nowNanos) {
    return end(quota, nowNanos) - epochNanos(quota, nowNanos);
  }

  @Override
  public long clearNanos(Quota quota, long nowNanos) {
    return used(quota, nowNanos) == 0 ? 0 : resetNanos(quota, nowNanos);
  }

  @Override
  public void add(Quota quota, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    adopt(quota);
    if (epochNanos(quota, nowNanos) >= endEpochNanos) {
      endEpochNanos = end(quota, nowNanos);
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
    CalendarWindow copy = new CalendarWindow(quota);
    copy.endEpochNanos = endEpochNanos;
    copy.openedNanos = openedNanos;
    copy.count = count;
    copy.shared = shared;
    return copy;
  }

  private long end(Quota quota, long nowNanos) {
    long epochNanos = epochNanos(quota, nowNanos);
    long end = endEpochNanos;
    return epochNanos < end ? end : quota.calendar().periodEnd(quota.kind(), epochNanos, end);
  }

  private static long epochNanos(Quota quota, long nowNanos) {
    return nowNanos + quota.calendar().driftNanos();
  }
}
