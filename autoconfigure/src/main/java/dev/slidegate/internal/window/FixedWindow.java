package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Quota;
import dev.slidegate.internal.limit.WideMath;

/** One counter that starts again at every multiple of the window's length. */
final class FixedWindow extends Window {
  private long endNanos = Long.MIN_VALUE;
  private long count;

  FixedWindow(Quota quota) {
    super(quota);
  }

  @Override
  public long used(Quota quota, long nowNanos) {
    return nowNanos < endNanos ? count : 0;
  }

  @Override
  public long waitNanos(Quota quota, long ahead, long cost, long nowNanos) {
    long excess = ahead + cost - remaining(quota, nowNanos);
    if (excess <= 0) {
      return 0;
    }
    long wholeWindows = (excess - 1) / quota.count();
    return WideMath.mulAddDiv(wholeWindows, quota.windowNanos(), untilBoundary(nowNanos), 1);
  }

  @Override
  public long resetNanos(Quota quota, long nowNanos) {
    return used(quota, nowNanos) == 0 ? 0 : endNanos - nowNanos;
  }

  @Override
  public void add(Quota quota, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    adopt(quota);
    if (nowNanos >= endNanos) {
      endNanos = nowNanos + untilBoundary(nowNanos);
      count = 0;
    }
    count = Math.min(WideMath.HUGE, count + cost);
  }

  @Override
  public void giveBack(long cost, long addedNanos) {
    if (addedNanos >= endNanos - lengthNanos()) {
      count -= cost;
    }
  }

  @Override
  public long clearNanos(Quota quota, long nowNanos) {
    return resetNanos(quota, nowNanos);
  }

  @Override
  public long bytes() {
    return ObjectSizes.of(16, 2);
  }

  @Override
  public Window copy() {
    FixedWindow copy = new FixedWindow(quota);
    copy.endNanos = endNanos;
    copy.count = count;
    return copy;
  }

  private long untilBoundary(long nowNanos) {
    return lengthNanos() - Math.floorMod(nowNanos, lengthNanos());
  }
}
