package dev.slidegate.internal.limit;

/**
 * A rate with all that its algorithm derives from it, worked out once.
 *
 * @param capacity the most permits that can pass at once: the count, or a token bucket's burst
 * @param slotNanos calls less than this after a slot's first share that slot; 1 merges only calls
 *     of the same instant
 * @param maxSlots the most slots that a key's window needs; 1 for algorithms that have none
 */
public record Quota(long count, long windowNanos, long capacity, long slotNanos, int maxSlots) {

  /** Past this many slots a key merges them. */
  public static final int MAX_SLOTS = 100_000;

  @Override
  public String toString() {
    return new Rate(count, windowNanos).toString();
  }
}
