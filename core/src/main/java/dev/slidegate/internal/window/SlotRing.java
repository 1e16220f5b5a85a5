package dev.slidegate.internal.window;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/*
 * The closed slots of a sliding window, oldest first, as a circular queue in one byte array. An
 * object with an array of longs would take three times the heap, and one more cache miss to reach.
 *
 * A slot is a time and the running total of permits up to it, which makes any count a subtraction
 * and any look-up a search. Of each, only the low bytes are kept: as many as tell it from the base,
 * which is the slot that left last. Times lie within two windows of the base, and the caller widens
 * the ring before the permits outgrow their bytes. Totals may wrap, since only differences are used.
 *
 * The array describes itself, so a reader that races with a writer stays within its bounds.
 */
final class SlotRing {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int BASE_NANOS = 0;
  private static final int BASE_TOTAL = 8;
  private static final int HEAD = 16;
  private static final int SIZE = 20;
  private static final int CAPACITY = 24;
  private static final int TIME_BYTES = 28;
  private static final int TOTAL_BYTES = 29;
  private static final int SLOTS = 30;

  private SlotRing() {}

  /** The length of a ring for so many slots, which hold up to so many permits together. */
  static int length(int capacity, long windowNanos, long permits) {
    return SLOTS + capacity * (bytesFor(2 * windowNanos) + bytesFor(permits));
  }

  /** An empty ring, to which no call up to {@code goneNanos} belongs. */
  static byte[] create(int capacity, long windowNanos, long permits, long goneNanos) {
    byte[] ring = new byte[length(capacity, windowNanos, permits)];
    LONGS.set(ring, BASE_NANOS, goneNanos);
    INTS.set(ring, CAPACITY, capacity);
    ring[TIME_BYTES] = (byte) bytesFor(2 * windowNanos);
    ring[TOTAL_BYTES] = (byte) bytesFor(permits);
    return ring;
  }

  static int size(byte[] ring) {
    return (int) INTS.get(ring, SIZE);
  }

  static int capacity(byte[] ring) {
    return (int) INTS.get(ring, CAPACITY);
  }

  /** Whether its slots could hold so many permits together. */
  static boolean fits(byte[] ring, long permits) {
    return bytesFor(permits) <= ring[TOTAL_BYTES];
  }

  /** Calls up to this time are in no slot any more. */
  static long goneNanos(byte[] ring) {
    return (long) LONGS.get(ring, BASE_NANOS);
  }

  static long timeNanos(byte[] ring, int slot) {
    int bytes = ring[TIME_BYTES];
    long base = goneNanos(ring);
    return base + above(base, ring, offset(ring, slot) + bytes, bytes);
  }

  /** The permits in the first so many slots. */
  static long permits(byte[] ring, int slots) {
    return slots == 0 ? 0 : above(baseTotal(ring), ring, endOf(ring, slots - 1), ring[TOTAL_BYTES]);
  }

  /** The first slot that is later than a time, or the size if none is. */
  static int firstAfter(byte[] ring, long nanos) {
    int low = 0;
    for (int high = size(ring); low < high; ) {
      int probe = probe(low, high);
      if (timeNanos(ring, probe) > nanos) {
        high = probe;
      } else {
        low = probe + 1;
      }
    }
    return low;
  }

  /** The slot that holds the nth oldest permit, or the size if there are fewer. */
  static int holding(byte[] ring, long nth) {
    int low = 0;
    for (int high = size(ring); low < high; ) {
      int probe = probe(low, high);
      if (permits(ring, probe + 1) >= nth) {
        high = probe;
      } else {
        low = probe + 1;
      }
    }
    return low;
  }

  /** Steps double from the oldest slot, so the usual answer, which is near it, is found at once. */
  private static int probe(int low, int high) {
    return Math.min(2 * low, (low + high) >>> 1);
  }

  /**
   * Adds a slot, less than a window after the oldest.
   *
   * @param permits those in all slots, this one included
   */
  static void append(byte[] ring, long timeNanos, long permits, long windowNanos) {
    int size = size(ring);
    LONGS.set(ring, BASE_NANOS, Math.max(goneNanos(ring), timeNanos - 2 * windowNanos));
    set(ring, size, timeNanos, permits);
    INTS.set(ring, SIZE, size + 1);
  }

  /** Overwrites a slot, with the permits up to it. */
  static void set(byte[] ring, int slot, long timeNanos, long permits) {
    int timeEnd = offset(ring, slot) + ring[TIME_BYTES];
    write(ring, timeEnd, ring[TIME_BYTES], timeNanos);
    write(ring, timeEnd + ring[TOTAL_BYTES], ring[TOTAL_BYTES], baseTotal(ring) + permits);
  }

  /** Removes the oldest slots, at least one, and returns their permits. */
  static long dropOldest(byte[] ring, int slots) {
    long permits = permits(ring, slots);
    LONGS.set(ring, BASE_NANOS, timeNanos(ring, slots - 1));
    LONGS.set(ring, BASE_TOTAL, baseTotal(ring) + permits);
    INTS.set(ring, HEAD, index(ring, slots));
    INTS.set(ring, SIZE, size(ring) - slots);
    return permits;
  }

  /** Removes all but the oldest slots. */
  static void keepOldest(byte[] ring, int slots) {
    INTS.set(ring, SIZE, slots);
  }

  static void clear(byte[] ring, long goneNanos) {
    LONGS.set(ring, BASE_NANOS, goneNanos);
    keepOldest(ring, 0);
  }

  private static long baseTotal(byte[] ring) {
    return (long) LONGS.get(ring, BASE_TOTAL);
  }

  private static int index(byte[] ring, int slot) {
    int index = (int) INTS.get(ring, HEAD) + slot;
    return index < capacity(ring) ? index : index - capacity(ring);
  }

  private static int offset(byte[] ring, int slot) {
    return SLOTS + index(ring, slot) * (ring[TIME_BYTES] + ring[TOTAL_BYTES]);
  }

  private static int endOf(byte[] ring, int slot) {
    return offset(ring, slot) + ring[TIME_BYTES] + ring[TOTAL_BYTES];
  }

  /** How far a field is above a base. It is read as the top of the eight bytes before its end. */
  private static long above(long base, byte[] ring, int end, int bytes) {
    int spareBits = Long.SIZE - Byte.SIZE * bytes;
    long word = (long) LONGS.get(ring, end - Long.BYTES);
    return (word - (base << spareBits)) >>> spareBits;
  }

  private static void write(byte[] ring, int end, int bytes, long value) {
    int spareBits = Long.SIZE - Byte.SIZE * bytes;
    long neighbour = (long) LONGS.get(ring, end - Long.BYTES) & ~(-1L << spareBits);
    LONGS.set(ring, end - Long.BYTES, neighbour | (value << spareBits));
  }

  private static int bytesFor(long value) {
    return Long.BYTES - Long.numberOfLeadingZeros(value | 1) / Byte.SIZE;
  }
}
