package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.SharedLimit;
import dev.slidegate.internal.window.Window;

/**
 * How much of a key's limit one share may hold.
 *
 * <p>Fixed parts of a limit stand idle, and first come, first served lets a flood take all. So a
 * share may hold up to a multiple of what is still free, and one that holds nothing takes whatever
 * fits. A flood alone settles at eight ninths, and the rest is there at once for a newcomer.
 *
 * <p>That alone bites only when little is free. Floods would race evenly for each burst that leaves
 * the window, and take it as a burst again, whatever their weights. So what a flood took in the
 * last twentieth of the window counts many times more, by how much of the window is others'. That
 * spreads it out, and busy shares settle in proportion to their weights. A bucket refills steadily,
 * and needs none of that.
 *
 * <p>The rule reads two windows, the key's and the share's, so it is one atomic step on any store.
 * It only ever refuses more, so it cannot break the limit's promise. decide.lua has the same rule.
 *
 * @param floods whether this instance has refused the share a whole limit within two windows
 */
public record ShareBound(int weight, boolean floods) {
  private static final int HELD_PER_FREE = 8;
  private static final int RECENT_TIMES = 16;

  /** How many permits a share may hold for each that is free. */
  public int factor() {
    return HELD_PER_FREE * weight;
  }

  /**
   * How long it holds a cost back, if no other call comes.
   *
   * @param whole the key's window for the rate
   * @param own the share's
   */
  public long waitNanos(
      Algorithm algorithm, Rate rate, Window whole, Window own, long cost, long nowNanos) {
    // The key may have been reset since. A bucket's level says nothing of what it has handed out.
    long all = algorithm.isBucket() ? Long.MAX_VALUE : whole.used(rate, nowNanos);
    long held = Math.min(own.used(rate, nowNanos), all);
    if (held == 0 || cost == 0) {
      return 0;
    }
    long waitNanos = untilFree(rate, whole, (double) (held + cost), cost, nowNanos);
    if (!floods || algorithm.isBucket()) {
      return waitNanos;
    }
    long slotNanos = SharedLimit.slotNanos(rate);
    double recent =
        (double) RECENT_TIMES
            * Math.min(held, own.openPermits(slotNanos, nowNanos))
            * (all - held)
            / all;
    return Math.max(
        waitNanos,
        Math.min(
            own.openNanos(slotNanos, nowNanos),
            untilFree(rate, whole, held + cost + recent, cost, nowNanos)));
  }

  private long untilFree(Rate rate, Window whole, double holding, long cost, long nowNanos) {
    long needed =
        Math.min(
            rate.capacity(),
            (long) Math.ceil(holding * rate.capacity() / ((double) rate.count() * factor())));
    return needed <= cost ? 0 : whole.waitNanos(rate, 0, needed, nowNanos);
  }

  /** Whether it lets a share have one more place. */
  public boolean hasPlace(long held, long free) {
    return held == 0 || held < factor() * free;
  }
}
