package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.WideMath;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** One counter that starts again at every multiple of the window's length. */
final class FixedWindow extends Window {
  private long endNanos = Long.MIN_VALUE;
  private long count;

  FixedWindow(Rate rate) {
    super(rate);
  }

  @Override
  public long used(Rate rate, long nowNanos) {
    return nowNanos < endNanos ? count : 0;
  }

  @Override
  public long waitNanos(Rate rate, long ahead, long cost, long nowNanos) {
    long excess = ahead + cost - remaining(rate, nowNanos);
    if (excess <= 0) {
      return 0;
    }
    long wholeWindows = (excess - 1) / rate.count();
    return WideMath.mulAddDiv(wholeWindows, rate.windowNanos(), untilBoundary(nowNanos), 1);
  }

  @Override
  public long resetNanos(Rate rate, long nowNanos) {
    return used(rate, nowNanos) == 0 ? 0 : endNanos - nowNanos;
  }

  @Override
  public void add(Rate rate, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    adopt(rate);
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
  public long clearNanos(Rate rate, long nowNanos) {
    return resetNanos(rate, nowNanos);
  }

  @Override
  public long bytes() {
    return ObjectSizes.of(16, 2);
  }

  @Override
  public Window copy() {
    FixedWindow copy = new FixedWindow(rate);
    copy.endNanos = endNanos;
    copy.count = count;
    return copy;
  }

  @Override
  char type() {
    return 'F';
  }

  @Override
  void writeState(DataOutput out) throws IOException {
    out.writeLong(endNanos);
    out.writeLong(count);
  }

  @Override
  void readState(DataInput in) throws IOException {
    endNanos = in.readLong();
    count = in.readLong();
  }

  private long untilBoundary(long nowNanos) {
    return lengthNanos() - Math.floorMod(nowNanos, lengthNanos());
  }
}
