package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Rate;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What an {@link Operation} does. */
public sealed interface Action {
  /**
   * Takes a cost if every part of the limit has room.
   *
   * @param needed the permits that must be free
   * @param catchUpNanos as in a {@code StoreRequest}
   * @param refundable whether a bucket keeps the record that makes a later refund whole
   * @param lease the id of the place to hold, or null if the call only needs a free one
   * @param key the key itself if the limit is billed
   */
  record Take(
      long cost,
      long needed,
      long catchUpNanos,
      boolean refundable,
      @Nullable UUID lease,
      @Nullable String key)
      implements Action {
    public Take(
        long cost, long needed, long catchUpNanos, boolean refundable, @Nullable UUID lease) {
      this(cost, needed, catchUpNanos, refundable, lease, null);
    }
  }

  /** Tells what a cost would meet behind so many permits. */
  record Probe(long ahead, long cost) implements Action {
    public static final Probe READ = new Probe(0, 0);
  }

  /**
   * Takes up to so many permits of a sliding window, as if they were admitted a span from now. It
   * leaves half of the room to others, and takes nothing if that half is less than the cost of the
   * call which asks.
   */
  record Prefetch(long permits, long cost, long spanNanos) implements Action {}

  /**
   * Returns permits to where a reply says they were counted, unless the key has been reset since.
   */
  record Refund(Reply taken, long permits, boolean refundable) implements Action {}

  /** Counts permits whether or not there is room. */
  record Charge(long permits) implements Action {}

  /**
   * Charges what still counts of admissions that were made without the store, and after any reset.
   *
   * @param admissions oldest first
   * @param policyResetMicros from {@link Link#resetMicros}
   */
  record WriteBack(List<Admitted> admissions, long policyResetMicros) implements Action {}

  /**
   * Counts permits under a billed limit's calendar rates and in the key's account, whether or not
   * there is room.
   *
   * @param permits below zero to take some back
   * @param admission the reply to the call that they belong to, which gives their day
   * @param ageNanos how long ago they were admitted, if there is no such reply
   */
  record Book(String key, long permits, @Nullable Reply admission, long ageNanos)
      implements Action {}

  /** Permits that were admitted so long ago. */
  record Admitted(long ageNanos, long permits) {}

  /** Holds places for another lease, whether or not they were held and there is room. */
  record Renew(List<UUID> leases) implements Action {}

  record Release(UUID lease) implements Action {}

  /** Forgets all but the places, and notes the time for so long, against a later write-back. */
  record Reset(long rememberNanos) implements Action {}

  /** Empties one of the limit's windows, and leaves the others. */
  record ResetWindow(Rate rate) implements Action {}

  /** Is taken unless the name has been claimed and that still holds. */
  record Claim(String name, long durationNanos) implements Action {}
}
