package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Quota;
import dev.slidegate.internal.limit.WideMath;

/*
 * A queue of slots, each a time and the running total of permits up to it. The textbook ring zeroes
 * a slot one window after its oldest call, forgets the newer ones too soon and so lets too many
 * through. Here a slot leaves one window after the newest call in it: older calls in the slot are
 * remembered up to one sub-window too long, and none too briefly. With slots of one nanosecond this
 * is the exact log, so both sliding algorithms are this class.
 *
 * No slot is empty, and times rise strictly. Running totals make any count a subtraction and any
 * look-up a search, so reading changes nothing; they may wrap, and only their differences are used.
 * The newest slot and the oldest's time are fields, so most decisions never touch the array.
 */
final class SlidingWindow extends Window {
  private static final int TIME = 0;
  private static final int TOTAL = 1;

  /** Never written. It has a length so that a racing reader finds something to read. */
  private static final long[] NO_RING = new long[2];

  /** All slots but the newest, as a circular array of (time, total) pairs. */
  private long[] ring = NO_RING;

  private int head;
  private int slots;
  private long oldestNanos;
  private long newestNanos;
  private long newestOpenedNanos;
  private long total;
  private long droppedTotal;
  private long droppedNanos = Long.MIN_VALUE;

  SlidingWindow(Quota quota) {
    super(quota);
  }

  @Override
  public long used(Quota quota, long nowNanos) {
    int expired = expiredSlots(quota, nowNanos);
    return total - (expired == 0 ? droppedTotal : read(expired - 1, TOTAL));
  }

  @Override
  public long waitNanos(Quota quota, long ahead, long cost, long nowNanos) {
    long permits = ahead + cost;
    if (permits <= quota.count()) {
      return waitForRoom(quota, permits, nowNanos);
    }
    long wholeWindows = (permits - 1) / quota.count();
    return waitForRoom(quota, permits - wholeWindows * quota.count(), nowNanos)
        + WideMath.mulAddDiv(wholeWindows, quota.windowNanos(), 0, 1);
  }

  private long waitForRoom(Quota quota, long permits, long nowNanos) {
    long excess = total - droppedTotal + permits - quota.count();
    if (excess <= 0) {
      return 0;
    }
    long lastToLeaveNanos =
        excess == 1 ? oldestNanos : read(firstAbove(TOTAL, droppedTotal + excess - 1), TIME);
    return Math.max(0, lastToLeaveNanos + quota.windowNanos() - nowNanos);
  }

  @Override
  public long resetNanos(Quota quota, long nowNanos) {
    int expired = expiredSlots(quota, nowNanos);
    if (expired == slots) {
      return 0;
    }
    return (expired == 0 ? oldestNanos : read(expired, TIME)) + quota.windowNanos() - nowNanos;
  }

  @Override
  public void add(Quota quota, long cost, long nowNanos, boolean open, MemoryAccount memory) {
    adopt(quota);
    int expired = expiredSlots(quota, nowNanos);
    if (expired > 0) {
      drop(expired);
    }
    if (slots == 0
        || (nowNanos - newestOpenedNanos >= quota.slotNanos() && nowNanos != newestNanos)) {
      openSlot(nowNanos, memory);
    }
    newestNanos = nowNanos;
    total += cost;
    if (slots == 1) {
      oldestNanos = nowNanos;
    }
  }

  @Override
  public void giveBack(long cost, long addedNanos) {
    if (slots == 0 || addedNanos <= droppedNanos) {
      return;
    }
    int slot = firstAbove(TIME, addedNanos - 1);
    long before = slot == 0 ? droppedTotal : read(slot - 1, TOTAL);
    int removed = read(slot, TOTAL) - before == cost ? 1 : 0;
    for (int i = slot; i < slots - 1; i++) {
      write(i, read(i + removed, TIME), read(i + removed, TOTAL) - cost);
    }
    total -= cost;
    if (removed == 1 && slot == slots - 1 && slot > 0) {
      newestNanos = read(slot - 1, TIME);
      newestOpenedNanos = newestNanos - lengthNanos(); // It was closed, and stays so.
    }
    slots -= removed;
    oldestNanos = read(0, TIME);
  }

  @Override
  public Window copy() {
    SlidingWindow copy = new SlidingWindow(quota);
    copy.ring = ring == NO_RING ? NO_RING : ring.clone();
    copy.head = head;
    copy.slots = slots;
    copy.oldestNanos = oldestNanos;
    copy.newestNanos = newestNanos;
    copy.newestOpenedNanos = newestOpenedNanos;
    copy.total = total;
    copy.droppedTotal = droppedTotal;
    copy.droppedNanos = droppedNanos;
    return copy;
  }

  private int expiredSlots(Quota quota, long nowNanos) {
    long cutoffNanos = nowNanos - quota.windowNanos();
    if (slots == 0 || oldestNanos > cutoffNanos) {
      return 0;
    }
    return newestNanos <= cutoffNanos ? slots : firstAbove(TIME, cutoffNanos);
  }

  private void drop(int count) {
    droppedNanos = read(count - 1, TIME);
    droppedTotal = read(count - 1, TOTAL);
    head = offset(ring, count) / 2;
    slots -= count;
    oldestNanos = read(0, TIME);
  }

  @Override
  public long clearNanos(Quota quota, long nowNanos) {
    return slots == 0 ? 0 : Math.max(0, newestNanos + quota.windowNanos() - nowNanos);
  }

  @Override
  public long bytes() {
    return ObjectSizes.of(56, 3) + ringBytes();
  }

  private long ringBytes() {
    return ring == NO_RING ? 0 : ObjectSizes.ofLongs(ring.length);
  }

  /** If there is no room for another slot, the newest one stays open. */
  private void openSlot(long nowNanos, MemoryAccount memory) {
    if (slots > 0) {
      if (isRingFull() && !tryGrow(memory)) {
        merge();
      }
      if (isRingFull()) {
        return;
      }
      write(slots - 1, newestNanos, total);
    }
    slots++;
    newestOpenedNanos = nowNanos;
  }

  private boolean isRingFull() {
    return ring == NO_RING || slots > ring.length / 2;
  }

  private boolean tryGrow(MemoryAccount memory) {
    // A key that changes tier can need more slots than either tier's quota alone.
    int wanted = slots < quota.maxSlots() ? Math.min(2 * slots, quota.maxSlots() - 1) : 2 * slots;
    int pairs = Math.min(wanted, Quota.MAX_SLOTS - 1);
    if (pairs < slots || !memory.tryReserve(ObjectSizes.ofLongs(2 * pairs) - ringBytes())) {
      return false;
    }
    long[] larger = new long[2 * pairs];
    for (int i = 0; i < slots - 1; i++) {
      System.arraycopy(ring, offset(ring, i), larger, 2 * i, 2);
    }
    ring = larger;
    head = 0;
    return true;
  }

  /**
   * Frees about half of the ring, by joining the slots in each cell of a fixed grid into the latest
   * of them. The grid does not move, so however often this runs, no call is remembered for more
   * than one cell too long.
   */
  private void merge() {
    long cellNanos = lengthNanos() / Math.max(1, slots / 2) + 1;
    int kept = 0;
    for (int slot = 0; slot < slots - 1; slot++) {
      long timeNanos = read(slot, TIME);
      if (Math.floorDiv(timeNanos, cellNanos) != Math.floorDiv(read(slot + 1, TIME), cellNanos)) {
        write(kept++, timeNanos, read(slot, TOTAL));
      }
    }
    slots = kept + 1;
    oldestNanos = read(0, TIME);
  }

  /**
   * Finds the first slot whose field is above a value, given that the newest one's is. Steps double
   * from the oldest slot, so the usual answer, which is near it, takes constant time.
   */
  private int firstAbove(int field, long value) {
    int low = 0;
    int high = slots - 1;
    while (low < high) {
      int probe = Math.min(2 * low, (low + high) >>> 1);
      if (read(probe, field) - value > 0) {
        high = probe;
      } else {
        low = probe + 1;
      }
    }
    return low;
  }

  private long read(int slot, int field) {
    if (slot >= slots - 1) {
      return field == TIME ? newestNanos : total;
    }
    long[] pairs = ring;
    return pairs[offset(pairs, slot) + field];
  }

  private void write(int slot, long timeNanos, long runningTotal) {
    int offset = offset(ring, slot);
    ring[offset + TIME] = timeNanos;
    ring[offset + TOTAL] = runningTotal;
  }

  private int offset(long[] pairs, int slot) {
    int offset = 2 * (head + slot);
    return offset < pairs.length ? offset : offset % pairs.length;
  }
}
