package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.WideMath;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/*
 * A level that calls raise and that drains at count/window, worked out when asked. It holds what
 * was used rather than what is left, so it means the same under another limit. The level is whole
 * permits plus a fraction in units of 1/windowNanos, which loses nothing to rounding.
 *
 * Under a changed quota the level drains at the new rate, but is gone at the latest when it would
 * have been under the old one. That is when the key may be forgotten, so no answer depends on
 * whether it was.
 */
abstract class Bucket extends Window {
  private long whole;
  private long fraction;
  private long levelNanos;

  /** Kept only while every call is an open one. */
  private @Nullable RecentAdmissions recent;

  Bucket(Rate rate) {
    super(rate);
  }

  @Override
  public final long used(Rate rate, long nowNanos) {
    if (isDry(rate, nowNanos)) {
      return 0;
    }
    long elapsedNanos = nowNanos - levelNanos;
    long drained = drained(rate, elapsedNanos);
    long partial = fraction > drainedFraction(rate, elapsedNanos, drained) ? 1 : 0;
    return whole - drained + partial;
  }

  @Override
  public final void add(Rate rate, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    boolean dry = isDry(rate, nowNanos);
    if (open || recent != null) {
      record(cost, nowNanos, open, dry, memory);
    }
    if (dry) {
      whole = 0;
      fraction = 0;
    } else {
      long elapsedNanos = nowNanos - levelNanos;
      long drained = drained(rate, elapsedNanos);
      raise(-drained, -drainedFraction(rate, elapsedNanos, drained));
    }
    adopt(rate);
    whole += cost;
    levelNanos = nowNanos;
  }

  private void record(long cost, long nowNanos, boolean open, boolean dry, MemoryAccount memory) {
    if (!open) {
      memory.add(-RecentAdmissions.BYTES);
      recent = null;
    } else if (recent == null && memory.tryReserve(RecentAdmissions.BYTES)) {
      // An earlier call of this same instant is not in the record, so the instant is left out.
      recent = new RecentAdmissions(dry || levelNanos < nowNanos ? nowNanos : nowNanos + 1);
    }
    if (recent != null) {
      recent.add(cost, nowNanos);
    }
  }

  /**
   * Leaves the level no lower than had the call not come. Two amounts are surely the call's own:
   * its cost less all that has drained since, and whatever the level holds beyond the permits
   * admitted after it. By the second, calls that are all given back leave nothing behind.
   */
  @Override
  public final void giveBack(long cost, long addedNanos) {
    long later =
        recent != null && recent.covers(addedNanos)
            ? recent.giveBack(cost, addedNanos)
            : WideMath.HUGE;
    long floor = Math.max(later, whole - cost);
    long floorFraction = whole - cost >= later ? fraction : 0;
    long elapsedNanos = levelNanos - addedNanos;
    long drained = drained(rate, elapsedNanos);
    if (drained < cost) {
      raise(drained - cost, drainedFraction(rate, elapsedNanos, drained));
    }
    if (whole > floor || (whole == floor && fraction > floorFraction)) {
      whole = floor;
      fraction = floorFraction;
    }
  }

  @Override
  public final long maxOverdraft(Rate rate, long nowNanos) {
    return Math.max(0, rate.capacity() + rate.count() - used(rate, nowNanos));
  }

  @Override
  public final long clearNanos(Rate rate, long nowNanos) {
    return untilLevel(rate, 0, nowNanos);
  }

  @Override
  public final long bytes() {
    return ObjectSizes.of(24, 3) + (recent == null ? 0 : RecentAdmissions.BYTES);
  }

  /** The time until the level is down to a mark. Below zero, it goes on as if refilled at once. */
  final long untilLevel(Rate rate, long mark, long nowNanos) {
    if (mark < 0) {
      return untilLevel(rate, 0, nowNanos)
          + WideMath.mulAddDiv(-mark, rate.windowNanos(), 0, rate.count());
    }
    long drainNanos = drainNanos(rate, mark);
    if (rate.count() != this.rate.count()) {
      drainNanos = Math.min(drainNanos, drainNanos(this.rate, 0));
    }
    return drainNanos == 0 ? 0 : Math.max(0, drainNanos - (nowNanos - levelNanos));
  }

  final Bucket filledLike(Bucket original) {
    whole = original.whole;
    fraction = original.fraction;
    levelNanos = original.levelNanos;
    return this;
  }

  @Override
  final void writeState(DataOutput out) throws IOException {
    out.writeLong(whole);
    out.writeLong(fraction);
    out.writeLong(levelNanos);
    out.writeBoolean(recent != null);
    if (recent != null) {
      recent.write(out);
    }
  }

  @Override
  final void readState(DataInput in) throws IOException {
    whole = in.readLong();
    fraction = in.readLong();
    levelNanos = in.readLong();
    recent = in.readBoolean() ? RecentAdmissions.read(in) : null;
  }

  private boolean isDry(Rate rate, long nowNanos) {
    return untilLevel(rate, 0, nowNanos) == 0;
  }

  private long drainNanos(Rate rate, long mark) {
    if (whole < mark || (whole == mark && fraction == 0)) {
      return 0;
    }
    long count = rate.count();
    return count == 0
        ? WideMath.HUGE
        : WideMath.mulAddDiv(whole - mark, rate.windowNanos(), fraction + count - 1, count);
  }

  private void raise(long permits, long parts) {
    long sum = fraction + parts;
    whole += permits + Math.floorDiv(sum, lengthNanos());
    fraction = Math.floorMod(sum, lengthNanos());
    if (whole < 0) {
      whole = 0;
      fraction = 0;
    }
  }

  private static long drained(Rate rate, long elapsedNanos) {
    return WideMath.mulAddDiv(elapsedNanos, rate.count(), 0, rate.windowNanos());
  }

  /** Both products may wrap, but their difference is below one window and so comes out exact. */
  private static long drainedFraction(Rate rate, long elapsedNanos, long drained) {
    return elapsedNanos * rate.count() - drained * rate.windowNanos();
  }
}
