package dev.slidegate.internal.store;

import dev.slidegate.Decision;
import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Limit;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Decision} with a reading for each rate of its limit: the permits that remain, and the
 * time until there are more. For a rate that refused, that time is the wait for this call.
 *
 * <p>The first rate's reading is held in fields, so that the usual decision is one allocation.
 */
public final class StoreDecision implements Decision {
  private static final long[] NO_MORE = {};

  private final Limit limit;
  private final long firstRemaining;
  private final long firstResetNanos;
  private final long[] more;
  private final @Nullable Reason reason;
  private final @Nullable Receipt receipt;

  /** When the permits were taken if there is a receipt, and otherwise the time to retry after. */
  private final long nanos;

  private StoreDecision(
      Limit limit,
      long firstRemaining,
      long firstResetNanos,
      long[] more,
      @Nullable Reason reason,
      @Nullable Receipt receipt,
      long nanos) {
    this.limit = limit;
    this.firstRemaining = firstRemaining;
    this.firstResetNanos = firstResetNanos;
    this.more = more;
    this.reason = reason;
    this.receipt = receipt;
    this.nanos = nanos;
  }

  /** Room for the readings of a limit's rates after the first. */
  public static long[] newMore(Limit limit) {
    return limit.size() == 1 ? NO_MORE : new long[2 * (limit.size() - 1)];
  }

  public static void note(long[] more, int rate, long remaining, long resetNanos) {
    more[2 * rate - 2] = remaining;
    more[2 * rate - 1] = resetNanos;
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
    Reason reason = waitNanos > 0 ? Reason.LIMIT : null;
    return new StoreDecision(limit, remaining, resetNanos, more, reason, null, waitNanos);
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
    for (int rate = 1; rate < limit.size(); rate++) {
      note(more, rate, limit.quota(rate).capacity(), 0);
    }
    return untaken(limit, limit.quota(0).capacity(), 0, more, 0);
  }

  /** The same readings as a refusal. Not for a decision that took permits. */
  public StoreDecision refusedFor(Reason why, long retryAfterNanos) {
    return new StoreDecision(
        limit, firstRemaining, firstResetNanos, more, why, null, retryAfterNanos);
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

  public Limit rates() {
    return limit;
  }

  public long remaining(int rate) {
    return rate == 0 ? firstRemaining : more[2 * rate - 2];
  }

  @Override
  public long remaining() {
    return remaining(fullestRate());
  }

  public long resetNanos(int rate) {
    return rate == 0 ? firstResetNanos : more[2 * rate - 1];
  }

  /** The rate with the fewest permits left and, among equals, the longest wait for more. */
  public int fullestRate() {
    int fullest = 0;
    for (int rate = 1; rate < limit.size(); rate++) {
      if (remaining(rate) < remaining(fullest)
          || (remaining(rate) == remaining(fullest) && resetNanos(rate) > resetNanos(fullest))) {
        fullest = rate;
      }
    }
    return fullest;
  }

  public long retryAfterNanos() {
    return reason == null ? 0 : nanos;
  }

  @Override
  public boolean allowed() {
    return reason == null;
  }

  @Override
  public String policy() {
    return limit.policy();
  }

  @Override
  public long limit() {
    return limit.isUnlimited() ? Long.MAX_VALUE : limit.quota(fullestRate()).count();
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
    return reason;
  }

  @Override
  public String toString() {
    return allowed()
        ? policy() + ": allowed, " + remaining() + " remaining"
        : policy() + ": refused (" + reason + "), retry after " + retryAfter();
  }
}
