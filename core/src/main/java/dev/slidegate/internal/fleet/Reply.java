package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.WideMath;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.OpenCall;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.StoreDecision;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an {@link Operation} ended, and how its key stands afterwards.
 *
 * @param stamp null unless something was taken. It tells the backend where a refund goes.
 * @param waitNanos how long the rates hold the call back, or {@link WideMath#HUGE} if no time would
 *     help
 * @param granted how many permits a prefetch took
 * @param nowMicros the store's time
 * @param trouble null, or why this one key could not be decided. Nothing was then changed, and the
 *     reply says nothing else. It is a warning with a place for the policy's name.
 * @param balance null unless the limit is billed
 */
public record Reply(
    Limit limit,
    @Nullable Object stamp,
    long waitNanos,
    List<Reading> readings,
    long placesHeld,
    long granted,
    long nowMicros,
    @Nullable String trouble,
    KeyUsage.@Nullable Balance balance) {

  public static Reply undecided(Limit limit, String trouble) {
    return new Reply(limit, null, 0, List.of(), 0, 0, 0, trouble, null);
  }

  public boolean isTaken() {
    return stamp != null;
  }

  /**
   * A call has passed, and the instance holds so many spare permits that the reply counts as used.
   */
  StoreDecision taken(Receipt receipt, long spare, @Nullable OpenCall call) {
    StoreDecision byRates =
        StoreDecision.taken(
            limit, remaining(0) + spare, resetNanos(0, 0), more(0, spare), receipt, 0);
    return limit.hasPlaces() || call != null ? byRates.opened(freePlaces(), call) : byRates;
  }

  /** The decision as it stands some time after the reply. */
  public StoreDecision untaken(long ageNanos) {
    StoreDecision byRates =
        StoreDecision.untaken(
            limit,
            remaining(0),
            resetNanos(0, ageNanos),
            more(ageNanos, 0),
            Math.max(0, waitNanos - ageNanos));
    if (waitNanos >= WideMath.HUGE) {
      byRates = byRates.refusedFor(Cause.COST, 0);
    }
    return limit.hasPlaces() ? byRates.withFreePlaces(freePlaces()) : byRates;
  }

  KeyUsage usage() {
    return KeyUsage.of(limit, readings, placesHeld, balance, 1000 * nowMicros);
  }

  private long freePlaces() {
    return limit.hasPlaces() ? limit.places() - placesHeld : 0;
  }

  private long[] more(long ageNanos, long spare) {
    long[] more = StoreDecision.newMore(limit);
    for (int index = 1; index < limit.rateCount(); index++) {
      StoreDecision.note(more, index, remaining(index) + spare, resetNanos(index, ageNanos));
    }
    return more;
  }

  private long remaining(int index) {
    return limit.hasRates() ? readings.get(index).remaining() : 0;
  }

  private long resetNanos(int index, long ageNanos) {
    return limit.hasRates() ? Math.max(0, readings.get(index).resetNanos() - ageNanos) : 0;
  }
}
