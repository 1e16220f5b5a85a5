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
 * A queue of slots, each a time and some permits. The textbook ring zeroes a slot one window after
 * its oldest call, forgets the newer ones too soon and so lets too many through. Here a slot leaves
 * one window after the newest call in it: older calls in the slot are remembered up to one
 * sub-window too long, and none too briefly. With slots of one nanosecond this is the exact log, so
 * both sliding algorithms are this class.
 *
 * No slot is empty, and times rise strictly. Reading changes nothing. The newest slot, the oldest's
 * time and the sum of all are fields, so most decisions never touch the ring, and a key with one
 * slot has none.
 */
final class SlidingWindow extends Window {
  /** All slots but the newest. */
  private volatile byte @Nullable [] ring;

  private long permits;
  private long oldestNanos;
  private long newestNanos;
  private long newestOpenedNanos;

  SlidingWindow(Rate rate) {
    super(rate);
  }

  @Override
  public long used(Rate rate, long nowNanos) {
    long cutoffNanos = nowNanos - rate.windowNanos();
    if (oldestNanos > cutoffNanos) {
      return permits;
    }
    byte[] closed = ring;
    return newestNanos <= cutoffNanos || closed == null
        ? 0
        : permits - SlotRing.permits(closed, SlotRing.firstAfter(closed, cutoffNanos));
  }

  @Override
  public boolean isEmpty(long nowNanos) {
    return clearNanos(rate, nowNanos) == 0;
  }

  @Override
  public long waitNanos(Rate rate, long ahead, long cost, long nowNanos) {
    long wanted = ahead + cost;
    if (wanted <= rate.count()) {
      return waitForRoom(rate, wanted, nowNanos);
    }
    long wholeWindows = (wanted - 1) / rate.count();
    return waitForRoom(rate, wanted - wholeWindows * rate.count(), nowNanos)
        + WideMath.mulAddDiv(wholeWindows, rate.windowNanos(), 0, 1);
  }

  private long waitForRoom(Rate rate, long wanted, long nowNanos) {
    long excess = permits + wanted - rate.count();
    if (excess <= 0) {
      return 0;
    }
    byte[] closed = ring;
    long lastToLeaveNanos =
        excess == 1 || closed == null
            ? oldestNanos
            : timeNanos(closed, SlotRing.holding(closed, excess));
    return Math.max(0, lastToLeaveNanos + rate.windowNanos() - nowNanos);
  }

  @Override
  public long resetNanos(Rate rate, long nowNanos) {
    long cutoffNanos = nowNanos - rate.windowNanos();
    if (permits == 0 || newestNanos <= cutoffNanos) {
      return 0;
    }
    byte[] closed = ring;
    return oldestNanos > cutoffNanos || closed == null
        ? oldestNanos - cutoffNanos
        : timeNanos(closed, SlotRing.firstAfter(closed, cutoffNanos)) - cutoffNanos;
  }

  @Override
  public long clearNanos(Rate rate, long nowNanos) {
    return permits == 0 ? 0 : Math.max(0, newestNanos + rate.windowNanos() - nowNanos);
  }

  @Override
  public long openNanos(long slotNanos, long nowNanos) {
    return permits == 0 ? 0 : Math.max(0, newestOpenedNanos + slotNanos - nowNanos);
  }

  @Override
  public long openPermits(long slotNanos, long nowNanos) {
    byte[] closed = ring;
    return openNanos(slotNanos, nowNanos) == 0
        ? 0
        : permits - (closed == null ? 0 : SlotRing.permits(closed, SlotRing.size(closed)));
  }

  @Override
  public void add(Rate rate, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    adopt(rate);
    if (permits != 0 && oldestNanos <= nowNanos - rate.windowNanos()) {
      dropUpTo(nowNanos - rate.windowNanos());
    }
    if (permits == 0) {
      oldestNanos = nowNanos;
      newestOpenedNanos = nowNanos;
    } else if (nowNanos - newestOpenedNanos >= rate.slotNanos()
        && nowNanos != newestNanos
        && closeNewest(nowNanos, memory)) {
      newestOpenedNanos = nowNanos;
    } else if (oldestNanos == newestNanos) {
      oldestNanos = nowNanos;
    }
    newestNanos = nowNanos;
    permits += cost;
  }

  private void dropUpTo(long cutoffNanos) {
    byte[] closed = ring;
    if (closed != null && newestNanos > cutoffNanos) {
      permits -= SlotRing.dropOldest(closed, SlotRing.firstAfter(closed, cutoffNanos));
      oldestNanos = timeNanos(closed, 0);
      return;
    }
    permits = 0;
    if (closed != null) {
      SlotRing.clear(closed, newestNanos);
    }
  }

  /** Moves the newest slot into the ring. If there is no room for it, it stays open. */
  private boolean closeNewest(long nowNanos, MemoryAccount memory) {
    byte[] closed = ring;
    if (closed == null || !hasRoom(closed)) {
      closed = makeRoom(closed, nowNanos, memory);
      if (closed == null) {
        return false;
      }
    }
    SlotRing.append(closed, newestNanos, permits, lengthNanos());
    return true;
  }

  private boolean hasRoom(byte[] closed) {
    return SlotRing.size(closed) < SlotRing.capacity(closed) && SlotRing.fits(closed, permits);
  }

  private byte @Nullable [] makeRoom(
      byte @Nullable [] closed, long nowNanos, MemoryAccount memory) {
    int size = closed == null ? 0 : SlotRing.size(closed);
    int capacity = closed == null ? 0 : SlotRing.capacity(closed);
    if (size == capacity) {
      // A key that changes tier can need more slots than either tier's quota alone.
      int most = size + 1 < rate.maxSlots() ? rate.maxSlots() : Rate.MAX_SLOTS;
      capacity = Math.min(2 * (size + 1), most - 1);
    }
    long mostPermits = Math.max(permits, rate.count());
    long bytes = ObjectSizes.ofBytes(SlotRing.length(capacity, lengthNanos(), mostPermits));
    if (capacity > size && pay(bytes - ringBytes(), nowNanos, memory)) {
      byte[] larger = SlotRing.create(capacity, lengthNanos(), mostPermits, goneNanos(closed));
      for (int slot = 0; closed != null && slot < size; slot++) {
        SlotRing.append(
            larger,
            SlotRing.timeNanos(closed, slot),
            SlotRing.permits(closed, slot + 1),
            lengthNanos());
      }
      ring = larger;
      return larger;
    }
    if (closed != null && size == SlotRing.capacity(closed)) {
      merge(closed);
    }
    return closed != null && hasRoom(closed) ? closed : null;
  }

  /** A slot that has been open for a whole window must close, or its calls would never leave. */
  private boolean pay(long bytes, long nowNanos, MemoryAccount memory) {
    if (nowNanos - newestOpenedNanos < lengthNanos()) {
      return memory.tryReserve(bytes);
    }
    memory.add(bytes);
    return true;
  }

  /**
   * Frees about half of the ring, by joining the slots in each cell of a fixed grid into the latest
   * of them. The grid does not move, so however often this runs, no call is remembered for more
   * than one cell too long.
   */
  private void merge(byte[] closed) {
    int size = SlotRing.size(closed);
    long cellNanos = lengthNanos() / Math.max(1, (size + 1) / 2) + 1;
    int kept = 0;
    for (int slot = 0; slot < size; slot++) {
      long timeNanos = timeNanos(closed, slot);
      if (Math.floorDiv(timeNanos, cellNanos)
          != Math.floorDiv(timeNanos(closed, slot + 1), cellNanos)) {
        SlotRing.set(closed, kept++, timeNanos, SlotRing.permits(closed, slot + 1));
      }
    }
    SlotRing.keepOldest(closed, kept);
    oldestNanos = timeNanos(closed, 0);
  }

  @Override
  public void giveBack(long cost, long addedNanos) {
    byte[] closed = ring;
    if (permits == 0 || addedNanos <= goneNanos(closed)) {
      return;
    }
    permits -= cost;
    if (closed != null && SlotRing.size(closed) > 0) {
      takeFrom(closed, SlotRing.firstAfter(closed, addedNanos - 1), cost);
      oldestNanos = timeNanos(closed, 0);
    }
  }

  /** Brings the slots in line with a sum from which the cost is gone already. */
  private void takeFrom(byte[] closed, int slot, long cost) {
    int size = SlotRing.size(closed);
    if (slot == size) {
      if (permits == SlotRing.permits(closed, size)) {
        newestNanos = SlotRing.timeNanos(closed, size - 1);
        newestOpenedNanos = newestNanos - lengthNanos(); // It was closed, and stays so.
        SlotRing.keepOldest(closed, size - 1);
      }
      return;
    }
    int emptied =
        SlotRing.permits(closed, slot + 1) - SlotRing.permits(closed, slot) == cost ? 1 : 0;
    for (int each = slot; each < size - emptied; each++) {
      SlotRing.set(
          closed,
          each,
          SlotRing.timeNanos(closed, each + emptied),
          SlotRing.permits(closed, each + emptied + 1) - cost);
    }
    SlotRing.keepOldest(closed, size - emptied);
  }

  @Override
  public Window copy() {
    SlidingWindow copy = new SlidingWindow(rate);
    byte[] closed = ring;
    copy.ring = closed == null ? null : closed.clone();
    copy.permits = permits;
    copy.oldestNanos = oldestNanos;
    copy.newestNanos = newestNanos;
    copy.newestOpenedNanos = newestOpenedNanos;
    return copy;
  }

  @Override
  public long bytes() {
    return ObjectSizes.of(32, 3) + ringBytes();
  }

  @Override
  char type() {
    return 'S';
  }

  /** The slots are written as plain numbers, so that the ring's layout is free to change. */
  @Override
  void writeState(DataOutput out) throws IOException {
    byte[] closed = ring;
    out.writeLong(permits);
    out.writeLong(newestNanos);
    out.writeLong(newestOpenedNanos);
    out.writeLong(goneNanos(closed));
    out.writeInt(closed == null ? 0 : SlotRing.size(closed));
    for (int slot = 0; closed != null && slot < SlotRing.size(closed); slot++) {
      out.writeLong(SlotRing.timeNanos(closed, slot));
      out.writeLong(SlotRing.permits(closed, slot + 1));
    }
  }

  @Override
  void readState(DataInput in) throws IOException {
    permits = in.readLong();
    newestNanos = in.readLong();
    newestOpenedNanos = in.readLong();
    long goneNanos = in.readLong();
    int size = in.readInt();
    if (size < 0 || size > Rate.MAX_SLOTS) {
      throw new IOException("A stored window has " + size + " slots");
    }
    oldestNanos = newestNanos;
    if (size > 0 || goneNanos != goneNanos(null)) {
      byte[] closed =
          SlotRing.create(
              Math.max(1, size), lengthNanos(), Math.max(permits, rate.count()), goneNanos);
      for (int slot = 0; slot < size; slot++) {
        SlotRing.append(closed, in.readLong(), in.readLong(), lengthNanos());
      }
      ring = closed;
      oldestNanos = timeNanos(closed, 0);
    }
  }

  private long ringBytes() {
    byte[] closed = ring;
    return closed == null ? 0 : ObjectSizes.ofBytes(closed.length);
  }

  /** Calls up to this time count no more. */
  private long goneNanos(byte @Nullable [] closed) {
    return closed == null ? newestOpenedNanos - 1 : SlotRing.goneNanos(closed);
  }

  /** The time of any slot, the newest included. */
  private long timeNanos(byte[] closed, int slot) {
    return slot < SlotRing.size(closed) ? SlotRing.timeNanos(closed, slot) : newestNanos;
  }
}
