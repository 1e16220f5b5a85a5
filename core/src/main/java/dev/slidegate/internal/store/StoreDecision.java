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

  /** Nobody knows when a place will be free, so a caller is told to come back soon. */
  private static final long PLACE_RETRY_NANOS = 1_000_000_000;

  private final Limit limit;
  private final long firstRemaining;
  private final long firstResetNanos;
  private final long[] more;
  private final @Nullable Cause cause;
  private final @Nullable Receipt receipt;
  private final Occupancy occupancy;

  /** When the permits were taken if there is a receipt, and otherwise the time to retry after. */
  private final long nanos;

  /**
   * The places that are free beside this call, its own record if it has one, and whether its share
   * is full.
   */
  private record Occupancy(long freePlaces, @Nullable OpenCall call, boolean shareFull) {
    static final Occupancy NONE = new Occupancy(0, null, false);
  }

  private StoreDecision(
      Limit limit,
      long firstRemaining,
      long firstResetNanos,
      long[] more,
      @Nullable Cause cause,
      @Nullable Receipt receipt,
      Occupancy occupancy,
      long nanos) {
    this.limit = limit;
    this.firstRemaining = firstRemaining;
    this.firstResetNanos = firstResetNanos;
    this.more = more;
    this.cause = cause;
    this.receipt = receipt;
    this.occupancy = occupancy;
    this.nanos = nanos;
  }

  /** Room for the readings of a limit's rates after the first. */
  public static long[] newMore(Limit limit) {
    return limit.rateCount() <= 1 ? NO_MORE : new long[2 * (limit.rateCount() - 1)];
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
    return new StoreDecision(
        limit, remaining, resetNanos, more, null, receipt, Occupancy.NONE, takenNanos);
  }

  /** Nothing was taken. The limit refuses the call if there is a wait, and has room otherwise. */
  public static StoreDecision untaken(
      Limit limit, long remaining, long resetNanos, long[] more, long waitNanos) {
    Cause cause = waitNanos > 0 ? Cause.LIMIT : null;
    return new StoreDecision(
        limit, remaining, resetNanos, more, cause, null, Occupancy.NONE, waitNanos);
  }

  /** A limit of one rate has no permit left until a wait is over. */
  public static StoreDecision full(Limit limit, long waitNanos) {
    return untaken(limit, 0, waitNanos, NO_MORE, waitNanos);
  }

  /** Nothing was taken, and nothing counts against the key. */
  public static StoreDecision unused(Limit limit) {
    long[] more = newMore(limit);
    for (int index = 1; index < limit.rateCount(); index++) {
      note(more, index, limit.rate(index).capacity(), 0);
    }
    StoreDecision byRates =
        untaken(limit, limit.hasRates() ? limit.rate(0).capacity() : 0, 0, more, 0);
    return limit.hasPlaces() ? byRates.opened(limit.places(), null) : byRates;
  }

  /** A closed key has nothing left under any part of its limit until the wait is over. */
  public static StoreDecision closed(Limit limit, Cause cause, long waitNanos) {
    long[] more = newMore(limit);
    for (int index = 1; index < limit.rateCount(); index++) {
      note(more, index, 0, waitNanos);
    }
    return new StoreDecision(limit, 0, waitNanos, more, cause, null, Occupancy.NONE, waitNanos);
  }

  /**
   * Adds the places to a decision that took nothing. If the rates have room and no place is free,
   * the call is refused.
   */
  public StoreDecision withFreePlaces(long free) {
    StoreDecision whole = opened(free, null);
    return free <= 0 && allowed() ? whole.refusedFor(Cause.CONCURRENT, PLACE_RETRY_NANOS) : whole;
  }

  /**
   * Adds a share's bound to a decision that took nothing. A caller whom only that refuses has
   * nothing left of the parts that are shared.
   *
   * @param waitNanos how long the bound holds the call back under the rates
   */
  public StoreDecision withShare(long waitNanos, boolean hasPlace) {
    if (cause == Cause.LIMIT && waitNanos > nanos) {
      return refusedFor(Cause.LIMIT, waitNanos);
    }
    if (waitNanos > 0 && (allowed() || cause == Cause.CONCURRENT)) {
      long[] readings = more.clone();
      for (int index = 1; index < limit.rateCount(); index++) {
        if (!limit.rate(index).kind().isCalendar()) {
          note(readings, index, 0, waitNanos);
        }
      }
      boolean rolling = !limit.rate(0).kind().isCalendar();
      return new StoreDecision(
          limit,
          rolling ? 0 : firstRemaining,
          rolling ? waitNanos : firstResetNanos,
          readings,
          Cause.LIMIT,
          null,
          new Occupancy(freePlaces(), null, true),
          waitNanos);
    }
    return hasPlace || !allowed()
        ? this
        : new StoreDecision(
            limit,
            firstRemaining,
            firstResetNanos,
            more,
            Cause.CONCURRENT,
            null,
            new Occupancy(0, null, true),
            PLACE_RETRY_NANOS);
  }

  /** Whether the key has room for the call, and only its share has none. */
  public boolean isForShare() {
    return occupancy.shareFull && (cause == Cause.LIMIT || cause == Cause.CONCURRENT);
  }

  /**
   * Joins a decision on a limit's rates with one on its places. If it has permits and the places
   * refuse, give those back first.
   */
  public StoreDecision and(StoreDecision places, Limit whole) {
    StoreDecision decisive = allowed() && !places.allowed() ? places : this;
    OpenCall call = occupancy.call != null ? occupancy.call : places.occupancy.call;
    boolean passes = decisive.allowed();
    return new StoreDecision(
        whole,
        firstRemaining,
        firstResetNanos,
        more,
        decisive.cause,
        passes ? receipt : null,
        new Occupancy(places.freePlaces(), passes ? call : null, decisive.occupancy.shareFull),
        decisive.nanos);
  }

  /** Whether it is refused because an adaptive limit is full, which is not the caller's doing. */
  public boolean isOverload() {
    return limit.isAdaptive()
        && (cause == Cause.CONCURRENT || (cause == Cause.QUEUE && !limit.hasRates()));
  }

  /** Adds the places that are left beside an admitted call, and its record if it stays open. */
  public StoreDecision opened(long free, @Nullable OpenCall call) {
    return new StoreDecision(
        limit,
        firstRemaining,
        firstResetNanos,
        more,
        cause,
        receipt,
        new Occupancy(Math.max(0, free), call, false),
        nanos);
  }

  /** The same readings under a limit with the same windows, with permits that return elsewhere. */
  public StoreDecision under(Limit other, @Nullable Receipt otherReceipt) {
    return new StoreDecision(
        other, firstRemaining, firstResetNanos, more, cause, otherReceipt, occupancy, nanos);
  }

  /** The same readings as a refusal. Not for a decision that took anything. */
  public StoreDecision refusedFor(Cause why, long retryAfterNanos) {
    return new StoreDecision(
        limit, firstRemaining, firstResetNanos, more, why, null, occupancy, retryAfterNanos);
  }

  /** The same readings with the call let through, and nothing to give back. */
  public StoreDecision letThrough() {
    return new StoreDecision(
        limit, firstRemaining, firstResetNanos, more, null, null, occupancy, 0);
  }

  /** Whether the store counted the call, so that it can be settled. */
  public boolean tookPermits() {
    return receipt != null || occupancy.call != null;
  }

  /** Returns some or all of the permits that this decision took, if any. Call it at most once. */
  public void giveBack(long permits) {
    if (receipt != null) {
      receipt.giveBack(limit, permits, nanos);
    }
  }

  /** As {@link Receipt#addSurplus}, under the limit that applies now. */
  public boolean addSurplus(Limit present, long permits) {
    return receipt != null && receipt.addSurplus(present, permits);
  }

  /** Null unless the call holds a place, or was asked to be kept as unsettled. */
  public @Nullable OpenCall openCall() {
    return occupancy.call;
  }

  /** Why the call was refused, or null if it was allowed. */
  public @Nullable Cause cause() {
    return cause;
  }

  public Limit appliedLimit() {
    return limit;
  }

  /** Only if the limit has places. */
  public long freePlaces() {
    return occupancy.freePlaces;
  }

  /**
   * Whether places are what {@link #limit} and {@link #remaining()} speak of. They are no permits,
   * so that is only if they refused or stand alone.
   */
  public boolean isAboutPlaces() {
    return limit.hasPlaces() && (cause == Cause.CONCURRENT || !limit.hasRates());
  }

  /** The highest cost that a rate would pass now. */
  public long room(int index) {
    return index == 0 ? firstRemaining : more[2 * index - 2];
  }

  /** What is left of a rate's quota. */
  public long remaining(int index) {
    return Math.max(0, room(index) - limit.rate(index).overage());
  }

  @Override
  public long remaining() {
    if (limit.isUnlimited()) {
      return cause == null ? Long.MAX_VALUE : 0;
    }
    return isAboutPlaces() ? freePlaces() : remaining(fullestRate());
  }

  public long resetNanos(int index) {
    return index == 0 ? firstResetNanos : more[2 * index - 1];
  }

  /** The rate with the fewest permits left and, among equals, the longest wait for more. */
  public int fullestRate() {
    int fullest = 0;
    for (int index = 1; index < limit.rateCount(); index++) {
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
    if (limit.isUnlimited()) {
      return Long.MAX_VALUE;
    }
    return isAboutPlaces() ? limit.places() : limit.rate(fullestRate()).count();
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
