package dev.slidegate.internal.store;

import dev.slidegate.Decision;
import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Limit;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Decision} with a reading for each rate of its limit: the permits that remain, and the
 * time until there are more. For a rate that refused, that time is the wait for this call.
 *
 * <p>The first rate's reading is held in fields, so that the usual decision is one allocation.
 */
public final class StoreDecision implements Decision {
  private static final long[] NO_MORE = {};

  /** Nobody knows when a place will be free, so a caller is told to come back soon. */
  private static final long PLACE_RETRY_NANOS = 1_000_000_000;

  private final Limit limit;
  private final long firstRemaining;
  private final long firstResetNanos;
  private final long[] more;
  private final @Nullable Cause cause;
  private final @Nullable Receipt receipt;

  /** When the permits were taken if there is a receipt, and otherwise the time to retry after. */
  private final long nanos;

  private StoreDecision(
      Limit limit,
      long firstRemaining,
      long firstResetNanos,
      long[] more,
      @Nullable Cause cause,
      @Nullable Receipt receipt,
      long nanos) {
    this.limit = limit;
    this.firstRemaining = firstRemaining;
    this.firstResetNanos = firstResetNanos;
    this.more = more;
    this.cause = cause;
    this.receipt = receipt;
    this.nanos = nanos;
  }

  /** Room for the readings of a limit's rates after the first. */
  public static long[] newMore(Limit limit) {
    return limit.size() == 1 ? NO_MORE : new long[2 * (limit.size() - 1)];
  }

  public static void note(long[] more, int index, long remaining, long resetNanos) {
    more[2 * index - 2] = remaining;
    more[2 * index - 1] = resetNanos;
  }

  /**
   * Permits were taken.
   *
   * @param more from {@link #newMore}
   */
  public static StoreDecision taken(
      Limit limit, long remaining, long resetNanos, long[] more, Receipt receipt, long takenNanos) {
    return new StoreDecision(limit, remaining, resetNanos, more, null, receipt, takenNanos);
  }

  /** Nothing was taken. The limit refuses the call if there is a wait, and has room otherwise. */
  public static StoreDecision untaken(
      Limit limit, long remaining, long resetNanos, long[] more, long waitNanos) {
    Cause cause = waitNanos > 0 ? Cause.LIMIT : null;
    return new StoreDecision(limit, remaining, resetNanos, more, cause, null, waitNanos);
  }

  /** A limit of one rate has no permit left until a wait is over. */
  public static StoreDecision full(Limit limit, long waitNanos) {
    return untaken(limit, 0, waitNanos, NO_MORE, waitNanos);
  }

  /** Nothing was taken, and nothing counts against the key. */
  public static StoreDecision unused(Limit limit) {
    if (limit.isUnlimited()) {
      return untaken(limit, Long.MAX_VALUE, 0, NO_MORE, 0);
    }
    long[] more = newMore(limit);
    for (int index = 1; index < limit.size(); index++) {
      note(more, index, limit.rate(index).capacity(), 0);
    }
    return untaken(limit, limit.rate(0).capacity(), 0, more, 0);
  }

  /** A closed key has nothing left under any part of its limit until the wait is over. */
  public static StoreDecision closed(Limit limit, Cause cause, long waitNanos) {
    long[] more = limit.isUnlimited() ? NO_MORE : newMore(limit);
    for (int index = 1; index < limit.size(); index++) {
      note(more, index, 0, waitNanos);
    }
    return new StoreDecision(limit, 0, waitNanos, more, cause, null, waitNanos);
  }

  /**
   * Turns a decision on a limit's rates into one on the whole limit, for a call that holds no
   * place. If the rates have room and no place is free, it is refused, and must have taken no
   * permits.
   */
  public StoreDecision withFreePlaces(Limit whole, long free) {
    return free <= 0 && allowed()
        ? onWhole(whole, free, Cause.CONCURRENT, null, PLACE_RETRY_NANOS)
        : onWhole(
            whole, free, cause, receipt == null ? null : new WholeReceipt(receipt, null), nanos);
  }

  /** The same for an admitted call that holds a place, with so many left beside it. */
  public StoreDecision withPlace(Limit whole, long free, Runnable release) {
    return onWhole(whole, free, null, new WholeReceipt(receipt, release), nanos);
  }

  private StoreDecision onWhole(
      Limit whole, long free, @Nullable Cause why, @Nullable Receipt taken, long time) {
    long resetNanos = why == Cause.CONCURRENT ? PLACE_RETRY_NANOS : 0;
    if (whole.size() == 1) {
      return new StoreDecision(whole, Math.max(0, free), resetNanos, NO_MORE, why, taken, time);
    }
    long[] all = Arrays.copyOf(more, more.length + 2);
    note(all, whole.size() - 1, Math.max(0, free), resetNanos);
    return new StoreDecision(whole, firstRemaining, firstResetNanos, all, why, taken, time);
  }

  private record WholeReceipt(@Nullable Receipt rates, @Nullable Runnable release)
      implements Receipt {
    @Override
    public void giveBack(Limit limit, long cost, long takenNanos) {
      if (rates != null) {
        rates.giveBack(limit.withoutPlaces(), cost, takenNanos);
      }
    }

    @Override
    public boolean holdsPlace() {
      return release != null;
    }

    @Override
    public void releasePlace() {
      if (release != null) {
        release.run();
      }
    }
  }

  /** The same readings as a refusal. Not for a decision that took permits. */
  public StoreDecision refusedFor(Reason why, long retryAfterNanos) {
    return new StoreDecision(
        limit, firstRemaining, firstResetNanos, more, Cause.of(why), null, retryAfterNanos);
  }

  /** The same readings with the call let through, and nothing to give back. */
  public StoreDecision letThrough() {
    return new StoreDecision(limit, firstRemaining, firstResetNanos, more, null, null, 0);
  }

  /** Whether the store counted the call, so that it can be settled. */
  public boolean tookPermits() {
    return receipt != null;
  }

  /** Returns some or all of the permits that this decision took, if any. Call it at most once. */
  public void giveBack(long permits) {
    if (receipt != null) {
      receipt.giveBack(limit, permits, nanos);
    }
  }

  public boolean holdsPlace() {
    return receipt != null && receipt.holdsPlace();
  }

  /** Frees the place that this decision took, if any. Call it at most once. */
  public void releasePlace() {
    if (receipt != null) {
      receipt.releasePlace();
    }
  }

  /** Why the call was refused, or null if it was allowed. */
  public @Nullable Cause cause() {
    return cause;
  }

  /** Only if the limit has places. */
  public long freePlaces() {
    return remaining(limit.size() - 1);
  }

  /** Whether places are what {@link #limit} and {@link #remaining()} speak of. */
  public boolean isAboutPlaces() {
    return limit.hasPlaces() && fullestRate() == limit.size() - 1;
  }

  public Limit appliedLimit() {
    return limit;
  }

  public long remaining(int index) {
    return index == 0 ? firstRemaining : more[2 * index - 2];
  }

  @Override
  public long remaining() {
    return remaining(fullestRate());
  }

  public long resetNanos(int index) {
    return index == 0 ? firstResetNanos : more[2 * index - 1];
  }

  /**
   * The rate with the fewest permits left and, among equals, the longest wait for more. Places are
   * no permits, so {@code concurrent} is that only if it refused or stands alone.
   */
  public int fullestRate() {
    if (cause == Cause.CONCURRENT) {
      return limit.size() - 1;
    }
    int fullest = 0;
    for (int index = 1; index < limit.withoutPlaces().size(); index++) {
      if (remaining(index) < remaining(fullest)
          || (remaining(index) == remaining(fullest) && resetNanos(index) > resetNanos(fullest))) {
        fullest = index;
      }
    }
    return fullest;
  }

  public long retryAfterNanos() {
    return cause == null ? 0 : nanos;
  }

  @Override
  public boolean allowed() {
    return cause == null;
  }

  @Override
  public String policy() {
    return limit.policy();
  }

  @Override
  public long limit() {
    return limit.isUnlimited() ? Long.MAX_VALUE : limit.rate(fullestRate()).count();
  }

  @Override
  public Duration retryAfter() {
    return Duration.ofNanos(retryAfterNanos());
  }

  @Override
  public Duration waited() {
    return Duration.ZERO;
  }

  @Override
  public @Nullable Reason reason() {
    return cause == null ? null : cause.reason();
  }

  @Override
  public String toString() {
    return allowed()
        ? policy() + ": allowed, " + remaining() + " remaining"
        : policy() + ": refused (" + reason() + "), retry after " + retryAfter();
  }
}
