package dev.slidegate.internal.memory;

import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.window.CalendarWindow;
import dev.slidegate.internal.window.Mark;
import dev.slidegate.internal.window.Window;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/*
 * Looks for a key that a full table can drop, since under a calendar rate nothing would expire for
 * weeks. Its overflow window is then raised to its counts, not by them, and every newcomer there
 * starts from that. So nobody gains, and newcomers lose only the highest count dropped: about a
 * flood's calls divided by the keys that the table holds.
 *
 * A key is dropped only if that raises the overflow window by a hundredth of a quota at most, and
 * never once it has itself used more than a tenth: however long a flood lasts, such a key keeps the
 * rest. The key is read without its lock, which can make the choice worse but not wrong.
 */
final class LeastUsed implements Predicate<Entry> {
  static final int CANDIDATES = 64;

  private static final double NOT_TO_BE_DROPPED = Double.MAX_VALUE;

  private final LongFunction<@Nullable Entry> overflowOf;
  private final long nowNanos;
  private @Nullable Entry least;
  private double leastFullness = NOT_TO_BE_DROPPED;

  LeastUsed(LongFunction<@Nullable Entry> overflowOf, long nowNanos) {
    this.overflowOf = overflowOf;
    this.nowNanos = nowNanos;
  }

  /** Weighs a key, and says whether a better one might follow. */
  @Override
  public boolean test(Entry entry) {
    double fullness = fullness(entry, overflowOf.apply(entry.key));
    if (fullness < leastFullness) {
      least = entry;
      leastFullness = fullness;
    }
    return leastFullness > 0;
  }

  @Nullable Entry found() {
    return least;
  }

  /** How full it is where the overflow window would rise. Rolling rates only break ties. */
  private double fullness(Entry entry, @Nullable Entry overflow) {
    double fullness = 0;
    boolean calendar = false;
    for (Window window = entry.windows(); window != null; window = window.next()) {
      Rate rate = window.rate();
      long used = window.used(rate, nowNanos);
      if (window instanceof Mark mark) {
        if (used > 0 && mark.id() != KeyTable.INHERITED) {
          return NOT_TO_BE_DROPPED;
        }
        continue;
      }
      Window shared = overflow == null ? null : overflow.find(rate);
      long rise = used - (shared == null ? 0 : shared.used(rate, nowNanos));
      calendar |= rate.kind().isCalendar();
      if (window instanceof CalendarWindow period
          && (rate.calendar().guessed()
              || (used > 0 && period.ownCount() > Math.max(1, rate.count() / 10))
              || rise > Math.max(1, rate.count() / 100))) {
        return NOT_TO_BE_DROPPED;
      }
      fullness +=
          rise <= 0 ? 0 : (rate.kind().isCalendar() ? 1 : 1e-6) * used / Math.max(1, rate.count());
    }
    return calendar ? fullness : NOT_TO_BE_DROPPED;
  }
}
