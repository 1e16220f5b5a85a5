package dev.slidegate.internal.memory;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.window.CalendarWindow;
import dev.slidegate.internal.window.Mark;
import dev.slidegate.internal.window.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/*
 * One key's windows. A decision is worked out without the lock. A
 * refusal writes nothing at all, and an admission locks only to add what it already knows fits.
 *
 * Threads read the clock before they get here and may arrive out of order, so a call is never dated
 * before the latest admission or the entry's making, which came after any sweep of the key's earlier
 * calls. An entry is retired before it leaves the table, so that no permit is
 * added where the next look-up would miss it.
 */
@SuppressWarnings("ReferenceEquality") // Comparing limits is only a short cut here.
final class Entry extends SeqLock implements Receipt {
  /** An entry, and its share of a segment's arrays, which are between a quarter and half full. */
  static final int BYTES = ObjectSizes.of(28, 2) + 4 * (ObjectSizes.REFERENCE_BYTES + 1);

  /** The fingerprint of its key. */
  final long key;

  private volatile @Nullable Window windows;
  private @Nullable Limit latestLimit;
  private long latestNanos;

  /**
   * Until then a call of cost 1 has no room under the latest limit, which spares a flood the
   * window.
   */
  private long fullUntilNanos = Long.MIN_VALUE;

  Entry(long key, long createdNanos) {
    this.latestNanos = createdNanos;
    this.key = key;
  }

  /** Makes this an overflow window, before any other thread sees it. */
  void makeOverflow() {
    flag();
  }

  boolean isOverflow() {
    return isFlagged();
  }

  /** Takes the cost if every rate has room, or returns null if the entry is retired. */
  @Nullable StoreDecision take(
      Limit limit,
      long cost,
      CallKind kind,
      long catchUpNanos,
      long clockNanos,
      MemoryAccount memory,
      @Nullable KeyJournal journal) {
    long needed = kind.needed(cost);
    while (true) {
      int stamp = stamp();
      if (isRetired(stamp)) {
        return null;
      }
      long nowNanos = Math.max(clockNanos, latestNanos);
      long untilNanos = fullUntilNanos;
      if (nowNanos < untilNanos && needed == 1 && limit == latestLimit && isCurrent(stamp)) {
        return StoreDecision.full(limit, untilNanos - nowNanos);
      }
      long fromNanos = Math.max(nowNanos - catchUpNanos, latestNanos);
      Window first = window(limit, 0);
      long turnNanos = fromNanos + waitNanos(first, limit, 0, needed, fromNanos);
      if (turnNanos > nowNanos) {
        StoreDecision refusal = untaken(first, limit, 0, needed, turnNanos - nowNanos, nowNanos);
        if (isCurrent(stamp)) {
          return refusal;
        }
      } else if (tryLock(stamp)) {
        try {
          return add(limit, cost, kind, turnNanos, nowNanos, memory, journal);
        } finally {
          unlock(stamp);
        }
      }
      backOff();
    }
  }

  /**
   * Takes permits even without room, or returns null if the entry is retired. It stops at twice the
   * limit, which bounds an overflow window that a flood is forced into.
   */
  @Nullable StoreDecision mirror(
      Limit limit, long cost, CallKind kind, long clockNanos, MemoryAccount memory) {
    int stamp = lock();
    try {
      long nowNanos = Math.max(clockNanos, latestNanos);
      if (isRetired(stamp)) {
        return null;
      }
      for (int index = 0; index < limit.rateCount(); index++) {
        if (window(limit, index).used(limit.rate(index), nowNanos)
            >= 2 * limit.rate(index).capacity()) {
          return StoreDecision.unused(limit);
        }
      }
      return add(limit, cost, kind, nowNanos, nowNanos, memory, null);
    } finally {
      unlock(stamp);
    }
  }

  /** As {@link Store#charge}, or null if the entry is retired. */
  @Nullable StoreDecision charge(
      Limit limit, long cost, long clockNanos, MemoryAccount memory, @Nullable KeyJournal journal) {
    int stamp = lock();
    try {
      if (isRetired(stamp)) {
        return null;
      }
      latestNanos = Math.max(clockNanos, latestNanos);
      latestLimit = limit;
      fullUntilNanos = Long.MIN_VALUE;
      for (int index = 0; index < limit.rateCount(); index++) {
        long most = window(limit, index).maxOverdraft(limit.rate(index), latestNanos);
        // Even nothing would have a bucket drain a debt from a higher limit at this one's pace.
        addTo(limit, index, Math.min(cost, most), true, memory, journal);
      }
      return StoreDecision.unused(limit);
    } finally {
      unlock(stamp);
    }
  }

  /** Tops each window up to a usage, or returns null if the entry is retired. */
  @Nullable StoreDecision raise(
      Limit limit, long[] used, long seenNanos, long[] olderNanos, MemoryAccount memory) {
    int stamp = lock();
    try {
      if (isRetired(stamp)) {
        return null;
      }
      long earliestNanos = latestNanos;
      latestNanos = Math.max(seenNanos, latestNanos);
      latestLimit = limit;
      fullUntilNanos = Long.MIN_VALUE;
      for (int index = 0; index < limit.rateCount(); index++) {
        Rate rate = limit.rate(index);
        Window window = linkedWindow(limit, index, memory);
        long missing = used[index] - window.used(rate, latestNanos);
        if (missing > 0) {
          window.add(
              rate, missing, Math.max(earliestNanos, seenNanos - olderNanos[index]), false, memory);
        }
      }
      return StoreDecision.unused(limit);
    } finally {
      unlock(stamp);
    }
  }

  /** Each rate's usage, or null if the entry is retired. */
  @Nullable List<Reading> readings(Limit limit, long clockNanos) {
    for (int stamp = stamp(); !isRetired(stamp); stamp = stamp()) {
      long nowNanos = Math.max(clockNanos, latestNanos);
      List<Reading> readings = new ArrayList<>();
      for (int index = 0; index < limit.rateCount(); index++) {
        readings.add(Reading.of(window(limit, index), limit.rate(index), 0, nowNanos));
      }
      if (isCurrent(stamp)) {
        return readings;
      }
    }
    return null;
  }

  /** Tells what a call would meet, or returns null if the entry is retired. */
  @Nullable StoreDecision probe(Limit limit, long ahead, long cost, long clockNanos) {
    for (int stamp = stamp(); !isRetired(stamp); stamp = stamp()) {
      long nowNanos = Math.max(clockNanos, latestNanos);
      Window first = window(limit, 0);
      long waitNanos = cost == 0 ? 0 : waitNanos(first, limit, ahead, cost, nowNanos);
      StoreDecision decision = untaken(first, limit, ahead, cost, waitNanos, nowNanos);
      if (isCurrent(stamp)) {
        return decision;
      }
    }
    return null;
  }

  @Override
  public void giveBack(Limit limit, long cost, long takenNanos) {
    giveBack(limit, cost, takenNanos, null);
  }

  private void giveBack(Limit limit, long cost, long takenNanos, @Nullable KeyJournal journal) {
    int stamp = lock();
    try {
      for (int index = 0; index < limit.rateCount() && !isRetired(stamp); index++) {
        Window window = window(limit, index);
        window.giveBack(cost, takenNanos);
        if (journal != null) {
          journal.givenBack(this, window, cost, takenNanos);
        }
      }
      fullUntilNanos = Long.MIN_VALUE;
    } finally {
      unlock(stamp);
    }
  }

  /** Retires the entry if nothing counts in it, and otherwise reports it. Says if it is retired. */
  boolean retireOrCount(
      long clockNanos, UnaryOperator<Limit> present, KeyStatisticsCollector statistics) {
    while (true) {
      int stamp = stamp();
      long nowNanos = Math.max(clockNanos, latestNanos);
      Limit limit = latestLimit;
      if (isEmpty(limit == null ? nowNanos : earliestDate(limit, nowNanos))) {
        if (tryRetire(stamp)) {
          return true;
        }
        continue;
      }
      if (limit == null) {
        return false;
      }
      long used = 0;
      double fullness = 0;
      limit = present.apply(limit);
      for (int index = 0; index < limit.rateCount(); index++) {
        Rate rate = limit.rate(index);
        used = window(limit, index).used(rate, nowNanos);
        fullness = Math.max(fullness, (double) used / Math.max(1, rate.quota()));
      }
      if (isCurrent(stamp)) {
        statistics.count(used, fullness);
        return false;
      }
    }
  }

  void retire() {
    while (!tryRetire(stamp())) {
      backOff();
    }
  }

  /** The heap that the entry and its windows take. It is steady once the entry is retired. */
  long bytes() {
    long bytes = BYTES;
    for (Window window = windows; window != null; window = window.next()) {
      bytes += window.bytes();
    }
    return bytes;
  }

  /** The value of a {@link Mark}, or 0. */
  long marked(long id, long nowNanos) {
    for (Window window = windows; window != null; window = window.next()) {
      if (window instanceof Mark mark && mark.id() == id) {
        return mark.used(mark.rate(), nowNanos);
      }
    }
    return 0;
  }

  /** Adds a mark, and says whether the key lacked it. Null if the entry is retired. */
  @Nullable Boolean mark(
      Mark mark, long nowNanos, MemoryAccount memory, @Nullable KeyJournal journal) {
    int stamp = lock();
    try {
      if (isRetired(stamp)) {
        return null;
      }
      if (marked(mark.id(), nowNanos) != 0) {
        return false;
      }
      unlink(window -> window instanceof Mark && window.isEmpty(nowNanos), memory);
      memory.add(link(mark).bytes());
      if (journal != null) {
        journal.changed(this);
      }
      return true;
    } finally {
      unlock(stamp);
    }
  }

  /** Empties one window. Marks tell of the longest, and go with it. */
  void forget(Rate rate, boolean longest, MemoryAccount memory, @Nullable KeyJournal journal) {
    int stamp = lock();
    try {
      if (!isRetired(stamp)) {
        boolean wasKept = KeyJournal.isKept(this);
        unlink(window -> window instanceof Mark ? longest : window.counts(rate), memory);
        if (journal != null && wasKept) {
          journal.replace(this);
        }
        fullUntilNanos = Long.MIN_VALUE;
      }
    } finally {
      unlock(stamp);
    }
  }

  void unmark(long id, MemoryAccount memory) {
    int stamp = lock();
    try {
      if (!isRetired(stamp)) {
        unlink(window -> window instanceof Mark mark && mark.id() == id, memory);
      }
    } finally {
      unlock(stamp);
    }
  }

  /** Counts one in a log beside the limit's windows. If that fills it, says so and empties it. */
  @Nullable Boolean countUpTo(Rate rate, long clockNanos, MemoryAccount memory) {
    int stamp = lock();
    try {
      if (isRetired(stamp)) {
        return null;
      }
      Window log = linkedWindow(Algorithm.SLIDING_LOG, rate, memory);
      long nowNanos =
          Math.max(clockNanos, clockNanos + log.clearNanos(rate, clockNanos) - rate.windowNanos());
      log.add(rate, 1, nowNanos, false, memory);
      boolean full = log.remaining(rate, nowNanos) == 0;
      if (full) {
        unlink(window -> window == log, memory);
      }
      return full;
    } finally {
      unlock(stamp);
    }
  }

  /** The first of its windows, which lead to the others. They are steady once it is retired. */
  @Nullable Window windows() {
    return windows;
  }

  long latestNanos() {
    return latestNanos;
  }

  /** Runs a task while nothing changes the entry, unless it is retired. */
  void whileLocked(Runnable task) {
    int stamp = lock();
    try {
      if (!isRetired(stamp)) {
        task.run();
      }
    } finally {
      unlock(stamp);
    }
  }

  /** Takes stored windows in place of its own, before any other thread sees it. */
  void restore(@Nullable Window first, long nanos) {
    windows = first;
    latestNanos = Math.max(nanos, latestNanos);
  }

  /** Repeats a stored admission, before any other thread sees it. */
  void addAgain(Algorithm algorithm, Rate rate, long cost, long nanos, boolean open) {
    unlink(window -> window.counts(rate) && !window.suits(algorithm), MemoryAccount.UNBOUNDED);
    latestNanos = Math.max(nanos, latestNanos);
    linkedWindow(algorithm, rate, MemoryAccount.UNBOUNDED)
        .add(rate, cost, nanos, open, MemoryAccount.UNBOUNDED);
  }

  /**
   * Puts a restored entry under its policy. Another algorithm's counts are carried over as of now.
   */
  void resume(Limit limit, long clockNanos, KeyJournal journal) {
    latestLimit = limit;
    for (Window window = windows; window != null; window = window.next()) {
      Window stored = window;
      if (!(stored instanceof CalendarWindow) && !stored.suits(limit.algorithm())) {
        latestNanos = Math.max(clockNanos, latestNanos);
        unlink(each -> each == stored, MemoryAccount.UNBOUNDED);
        if (!stored.isEmpty(latestNanos)) {
          link(stored.orMore(limit.algorithm(), stored, latestNanos));
          journal.changed(this);
        }
      }
    }
  }

  /** A new overflow window that counts at least what this one or a retired entry does. */
  Entry orMore(Entry dropped, long clockNanos) {
    long nowNanos = Math.max(clockNanos, Math.max(latestNanos, dropped.latestNanos));
    Limit limit = Objects.requireNonNull(dropped.latestLimit);
    Entry both = copyFor(key, null, nowNanos);
    both.makeOverflow();
    both.latestLimit = limit;
    for (Window window = dropped.windows; window != null; window = window.next()) {
      if (!(window instanceof Mark) && window.used(window.rate(), nowNanos) > 0) {
        Window own = both.find(window.rate());
        both.unlink(each -> each == own, MemoryAccount.UNBOUNDED);
        both.link(own == null ? window.copy() : own.orMore(limit.algorithm(), window, nowNanos))
            .setShared(true);
      }
    }
    return both;
  }

  /**
   * A new entry for a key, which starts with all that this one has counted.
   *
   * @param limit the key's, if known, which spares it the periods of other keys' calendars
   */
  Entry copyFor(long newKey, @Nullable Limit limit, long clockNanos) {
    Entry copy = new Entry(newKey, clockNanos);
    int stamp = lock();
    try {
      copy.latestLimit = latestLimit;
      copy.latestNanos = Math.max(clockNanos, latestNanos);
      for (Window window = windows; window != null; window = window.next()) {
        if (!window.isEmpty(copy.latestNanos) && !isOfOtherCalendar(window, limit)) {
          copy.link(window.copy());
        }
      }
    } finally {
      unlock(stamp);
    }
    return copy;
  }

  private static boolean isOfOtherCalendar(Window window, @Nullable Limit limit) {
    return limit != null
        && limit.rates().stream()
            .anyMatch(rate -> rate.windowNanos() == window.lengthNanos() && !window.counts(rate));
  }

  private long waitNanos(Window first, Limit limit, long ahead, long cost, long nowNanos) {
    long longest = first.waitNanos(limit.rate(0), ahead, cost, nowNanos);
    for (int index = 1; index < limit.rateCount(); index++) {
      long wait = window(limit, index).waitNanos(limit.rate(index), ahead, cost, nowNanos);
      longest = Math.max(longest, wait);
    }
    return longest;
  }

  private StoreDecision add(
      Limit limit,
      long cost,
      CallKind kind,
      long takenNanos,
      long nowNanos,
      MemoryAccount memory,
      @Nullable KeyJournal journal) {
    latestNanos = takenNanos;
    if (latestLimit != limit) {
      latestLimit = limit;
    }
    Rate rate = limit.rate(0);
    KeyJournal keeping = limit.hasLongRate() ? journal : null;
    Window first = addTo(limit, 0, cost, kind != CallKind.INSTANT, memory, keeping);
    for (int index = 1; cost > 0 && index < limit.rateCount(); index++) {
      addTo(limit, index, cost, kind != CallKind.INSTANT, memory, keeping);
    }
    Receipt receipt =
        keeping == null
            ? this
            : (taken, permits, nanos) -> giveBack(taken, permits, nanos, keeping);
    long[] more = moreReadings(limit, 0, 0, nowNanos);
    long remaining = first.remaining(rate, nowNanos);
    fullUntilNanos =
        remaining == 0 && limit.rateCount() == 1
            ? nowNanos + first.waitNanos(rate, 0, 1, nowNanos)
            : Long.MIN_VALUE;
    return StoreDecision.taken(
        limit, remaining, first.resetNanos(rate, nowNanos), more, receipt, takenNanos);
  }

  /** A journal must hear of each window before the next one changes. */
  private Window addTo(
      Limit limit,
      int index,
      long cost,
      boolean open,
      MemoryAccount memory,
      @Nullable KeyJournal journal) {
    Window window = linkedWindow(limit, index, memory);
    if (cost > 0) {
      window.add(limit.rate(index), cost, latestNanos, open, memory);
      if (journal != null) {
        journal.added(this, window, limit.algorithm(), cost, latestNanos, open);
      }
    }
    return window;
  }

  private StoreDecision untaken(
      Window first, Limit limit, long ahead, long cost, long waitNanos, long nowNanos) {
    long remaining = first.remaining(limit.rate(0), nowNanos);
    long resetNanos =
        waitNanos > 0 && limit.rateCount() == 1
            ? waitNanos
            : resetNanos(limit, 0, ahead, cost, nowNanos);
    long[] more = moreReadings(limit, ahead, cost, nowNanos);
    return StoreDecision.untaken(limit, remaining, resetNanos, more, waitNanos);
  }

  private long[] moreReadings(Limit limit, long ahead, long cost, long nowNanos) {
    long[] more = StoreDecision.newMore(limit);
    for (int index = 1; index < limit.rateCount(); index++) {
      long remaining = window(limit, index).remaining(limit.rate(index), nowNanos);
      StoreDecision.note(more, index, remaining, resetNanos(limit, index, ahead, cost, nowNanos));
    }
    return more;
  }

  private long resetNanos(Limit limit, int index, long ahead, long cost, long nowNanos) {
    Window window = window(limit, index);
    long waitNanos = cost == 0 ? 0 : window.waitNanos(limit.rate(index), ahead, cost, nowNanos);
    return waitNanos > 0 ? waitNanos : window.resetNanos(limit.rate(index), nowNanos);
  }

  /** A bucket's waiter may still be dated this far back, and must find the level as it was then. */
  private long earliestDate(Limit limit, long nowNanos) {
    return limit.algorithm().isBucket()
        ? Math.max(latestNanos, nowNanos - Store.MAX_CATCH_UP_NANOS)
        : nowNanos;
  }

  private boolean isEmpty(long nowNanos) {
    for (Window window = windows; window != null; window = window.next()) {
      if (!window.isEmpty(nowNanos)) {
        return false;
      }
    }
    return true;
  }

  /** The key's window for a rate, or an empty stand-in that is not kept. */
  private Window window(Limit limit, int index) {
    Window window = find(limit.rate(index));
    return window != null ? window : Window.of(limit.algorithm(), limit.rate(index));
  }

  private Window linkedWindow(Limit limit, int index, MemoryAccount memory) {
    return linkedWindow(limit.algorithm(), limit.rate(index), memory);
  }

  private Window linkedWindow(Algorithm algorithm, Rate rate, MemoryAccount memory) {
    Window window = find(rate);
    if (window == null) {
      window = link(Window.of(algorithm, rate));
      memory.add(window.bytes());
    }
    window.setShared(isOverflow());
    return window;
  }

  @Nullable Window find(Rate rate) {
    Window window = windows;
    while (window != null && !window.counts(rate)) {
      window = window.next();
    }
    return window;
  }

  private void unlink(Predicate<Window> goes, MemoryAccount memory) {
    Window kept = null;
    for (Window window = windows; window != null; window = window.next()) {
      if (!goes.test(window)) {
        kept = window;
        continue;
      }
      memory.add(-window.bytes());
      if (kept == null) {
        windows = window.next();
      } else {
        kept.linkTo(window.next());
      }
    }
  }

  private Window link(Window window) {
    window.linkTo(windows);
    windows = window;
    return window;
  }
}
