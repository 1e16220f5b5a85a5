package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.window.Mark;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * A bounded table of entries that never forgets what a key has used.
 *
 * While it is full, new keys are counted together in overflow windows, and a key that later gets an
 * entry starts from a copy of its own. Both happen under the monitor of the key's segment, so no
 * permit can land in an overflow window after the copy was made. Segments and overflow windows are
 * both chosen by a fingerprint's top bits, so each overflow window belongs to one segment. Under a calendar rate, the key that
 * has used least makes room first.
 */
final class KeyTable {
  private static final System.Logger LOG = System.getLogger(KeyTable.class.getName());
  private static final int OVERFLOW_BITS_PER_SEGMENT = 4;

  /** A newcomer can be larger than the key that is dropped for it. */
  private static final int MAX_DROPS = 8;

  /** The {@link Mark} of what a key's longest window started from, and so is not its own. */
  static final long INHERITED = 0;

  private final String policy;
  private final int maxKeys;
  private final MemoryAccount memory;
  private final TimeSource time;
  private final @Nullable KeyJournal journal;
  private final int segmentShift;
  private final Segment[] segments;
  private final @Nullable Entry[] overflow;
  private final AtomicInteger keys = new AtomicInteger();
  private final LongAdder overflows = new LongAdder();
  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile boolean hasOverflowed;
  private volatile int extraKeyBytes;
  private volatile boolean marksInheritance;

  /** Decides on an entry, or returns null if it is retired. */
  interface Step<T> {
    @Nullable T on(Entry entry, long nowNanos);
  }

  KeyTable(
      String policy,
      int maxKeys,
      MemoryAccount memory,
      TimeSource time,
      int segmentBits,
      @Nullable KeyJournal journal) {
    this.journal = journal;
    this.memory = memory;
    this.policy = policy;
    this.maxKeys = maxKeys;
    this.time = time;
    this.segmentShift = Long.SIZE - segmentBits;
    this.segments = Stream.generate(Segment::new).limit(1L << segmentBits).toArray(Segment[]::new);
    this.overflow = new Entry[segments.length << OVERFLOW_BITS_PER_SEGMENT];
  }

  /** An empty table on the same account, with no other bound. */
  KeyTable sibling() {
    return new KeyTable(policy, Integer.MAX_VALUE, memory, time, Long.SIZE - segmentShift, null);
  }

  /** The key's entry or else its overflow window. Do not ask from within a {@link Step}. */
  @Nullable Entry counting(long key) {
    Entry own = findSurely(key);
    return own != null || !hasOverflowed ? own : overflow[overflowIndex(key)];
  }

  /** Takes no lock. It may miss a key that is there, or find an entry that is retired. */
  @Nullable Entry find(long key) {
    return segment(key).find(key);
  }

  /**
   * Runs a decision on the key's entry, on a new one, or else on its overflow window.
   *
   * @param catchUpNanos how far back the call may be dated, and so a new entry with it
   * @param decides false if the call was decided elsewhere, so that overflowing harms nobody
   */
  StoreDecision enter(
      long key, Limit limit, long catchUpNanos, boolean decides, Step<StoreDecision> step) {
    Segment segment = segment(key);
    synchronized (segment) {
      while (true) {
        Entry own = segment.findSurely(key);
        long nowNanos = time.nanos();
        Entry entry =
            own != null
                ? own
                : entryForNewcomer(segment, key, limit, nowNanos - catchUpNanos, decides);
        StoreDecision decision = step.on(entry, nowNanos);
        if (decision != null) {
          return decision;
        }
        remove(segment, entry);
      }
    }
  }

  /** Runs a step on the key's entry or on a new one. Null if there is no room for that. */
  <T> @Nullable T enterOwn(long key, Step<T> step) {
    Segment segment = segment(key);
    synchronized (segment) {
      while (true) {
        Entry own = segment.findSurely(key);
        long nowNanos = time.nanos();
        Entry entry = own != null ? own : newEntry(segment, key, null, nowNanos);
        T answer = entry == null ? null : step.on(entry, nowNanos);
        if (entry == null || answer != null) {
          return answer;
        }
        remove(segment, entry);
      }
    }
  }

  /** Asks the entry that {@link #enter} would use, or start from, and creates none. */
  <T> T consult(long key, Step<T> question) {
    Segment segment = segment(key);
    synchronized (segment) {
      Entry own = segment.findSurely(key);
      long nowNanos = time.nanos();
      T answer = own == null ? null : question.on(own, nowNanos);
      if (answer != null) {
        return answer;
      }
      Entry shared = overflow[overflowIndex(key)];
      return Objects.requireNonNull(
          question.on(shared == null ? new Entry(key, nowNanos) : shared, nowNanos));
    }
  }

  /** Leaves the key's overflow window alone, since others are counted there too. */
  void forget(long key) {
    Segment segment = segment(key);
    synchronized (segment) {
      Entry entry = segment.findSurely(key);
      if (entry != null) {
        retireEarly(entry);
        remove(segment, entry);
      }
    }
  }

  void forgetAll() {
    dropOverflowIf(this::retireEarly);
    for (Segment segment : segments) {
      synchronized (segment) {
        segment.removeIf(this::retireEarly, this::release);
      }
    }
  }

  /**
   * Under the monitor of its segment. Always true, so that it can stand where a sweep's test does.
   */
  private boolean retireEarly(Entry entry) {
    entry.retire();
    if (journal != null) {
      journal.forgotten(entry);
    }
    return true;
  }

  /** Shows a visitor every entry that is there throughout, overflow windows included. */
  void forEach(Consumer<Entry> visitor) {
    for (int index = 0; index < segments.length; index++) {
      List<Entry> entries;
      synchronized (segments[index]) {
        entries = segments[index].entries();
        Arrays.stream(
                overflow,
                index << OVERFLOW_BITS_PER_SEGMENT,
                (index + 1) << OVERFLOW_BITS_PER_SEGMENT)
            .filter(Objects::nonNull)
            .forEach(entries::add);
      }
      entries.forEach(visitor);
    }
  }

  /** The entry that a stored record is about, which is made if need be. No limit applies. */
  Entry restored(long key, boolean shared, long nanos) {
    Entry entry = shared ? overflow[overflowIndex(key)] : find(key);
    if (entry == null) {
      entry = new Entry(key, nanos);
      if (shared) {
        entry.makeOverflow();
        overflow[overflowIndex(key)] = entry;
        hasOverflowed = true;
      } else {
        segment(key).add(entry);
      }
    }
    return entry;
  }

  void forgetRestored(Entry entry) {
    if (entry.isOverflow()) {
      overflow[overflowIndex(entry.key)] = null;
    } else {
      segment(entry.key).remove(entry);
    }
  }

  /** Takes all of a table's entries, before this one is used, even if they are more than fit. */
  void takeOver(KeyTable restored, Consumer<Entry> prepare) {
    System.arraycopy(restored.segments, 0, segments, 0, segments.length);
    System.arraycopy(restored.overflow, 0, overflow, 0, overflow.length);
    hasOverflowed = restored.hasOverflowed;
    forEach(
        entry -> {
          prepare.accept(entry);
          keys.addAndGet(entry.isOverflow() ? 0 : 1);
          memory.add(entry.bytes());
        });
  }

  @Nullable KeyJournal journal() {
    return journal;
  }

  /** Drops what has expired, and counts the rest. */
  KeyStatistics sweep(UnaryOperator<Limit> present) {
    long nowNanos = time.nanos();
    KeyStatisticsCollector own = new KeyStatisticsCollector();
    for (Segment segment : segments) {
      segment.removeIf(entry -> entry.retireOrCount(nowNanos, present, own), this::release);
    }
    KeyStatisticsCollector shared = new KeyStatisticsCollector();
    dropOverflowIf(entry -> entry.retireOrCount(nowNanos, present, shared));
    return own.finish(shared);
  }

  /** Only before the first decision. */
  void reserveForEachKey(int bytes) {
    memory.add((long) (bytes - extraKeyBytes) * size());
    extraKeyBytes = bytes;
  }

  void markInheritance() {
    marksInheritance = true;
  }

  @Nullable Entry findSurely(long key) {
    Entry entry = find(key);
    return entry != null ? entry : segment(key).findSurely(key);
  }

  int size() {
    return keys.get();
  }

  /** Under the budget, as many keys as it holds now and as many more of their size as would fit. */
  long maxKeys() {
    long count = size();
    long keyBytes = count == 0 ? 2L * Entry.BYTES : Math.max(1, memory.heldBytes() / count);
    return Math.min(maxKeys, count + Math.min(maxKeys, memory.freeBytes() / keyBytes));
  }

  long overflows() {
    return overflows.sum();
  }

  /** Null if the table is full. */
  private @Nullable Entry newEntry(
      Segment segment, long key, @Nullable Limit limit, long createdNanos) {
    Entry shared = overflow[overflowIndex(key)];
    if (memory.freeBytes() - extraKeyBytes < Entry.BYTES || size() >= maxKeys) {
      return null;
    }
    Entry entry =
        shared == null ? new Entry(key, createdNanos) : shared.copyFor(key, limit, createdNanos);
    if (memory.freeBytes() - extraKeyBytes < entry.bytes()
        || keys.getAndUpdate(count -> count < maxKeys ? count + 1 : count) >= maxKeys) {
      return null;
    }
    memory.add(entry.bytes() + extraKeyBytes);
    if (shared != null && marksInheritance && limit != null) {
      markInherited(entry, limit, createdNanos);
    }
    if (shared != null && journal != null) {
      journal.changed(entry);
    }
    segment.add(entry);
    return entry;
  }

  private void markInherited(Entry entry, Limit limit, long nowNanos) {
    Reading longest =
        Objects.requireNonNull(entry.readings(limit, nowNanos)).get(limit.rateCount() - 1);
    if (longest.used() > 0) {
      entry.mark(
          new Mark(INHERITED, longest.used(), nowNanos + longest.clearNanos()),
          nowNanos,
          memory,
          null);
    }
  }

  private boolean dropLeastUsed(Segment segment, long nowNanos) {
    LeastUsed search = new LeastUsed(key -> overflow[overflowIndex(key)], nowNanos);
    segment.walkOn(LeastUsed.CANDIDATES, search);
    Entry dropped = search.found();
    if (dropped == null) {
      return false;
    }
    dropped.retire();
    // A new entry takes its place, so that no refund of an earlier call lowers it again.
    int index = overflowIndex(dropped.key);
    Entry before = overflow[index];
    if (before != null) {
      before.retire();
    }
    Entry after =
        (before != null ? before : new Entry(dropped.key, nowNanos)).orMore(dropped, nowNanos);
    memory.add(after.bytes() - (before == null ? 0 : before.bytes()));
    overflow[index] = after;
    hasOverflowed = true;
    if (journal != null) {
      journal.changed(after);
      journal.forgotten(dropped);
    }
    remove(segment, dropped);
    return true;
  }

  private Entry entryForNewcomer(
      Segment segment, long key, Limit limit, long createdNanos, boolean decides) {
    int index = overflowIndex(key);
    Entry entry = newEntry(segment, key, limit, createdNanos);
    boolean dropping =
        entry == null && limit.hasCalendar() && hasRoom(overflow[index], limit, createdNanos);
    for (int drops = 0; entry == null && dropping && drops < MAX_DROPS; drops++) {
      dropping = dropLeastUsed(segment, createdNanos);
      entry = newEntry(segment, key, limit, createdNanos);
      if (entry != null && decides) {
        countOverflow();
      }
    }
    if (entry != null) {
      return entry;
    }
    Entry shared = overflow[index];
    if (decides) {
      countOverflow();
    }
    if (shared == null) {
      hasOverflowed = true;
      shared = new Entry(key, createdNanos);
      shared.makeOverflow();
      memory.add(shared.bytes());
      overflow[index] = shared;
    }
    return shared;
  }

  private static boolean hasRoom(@Nullable Entry shared, Limit limit, long nowNanos) {
    return shared == null || Objects.requireNonNull(shared.probe(limit, 0, 1, nowNanos)).allowed();
  }

  private void dropOverflowIf(Predicate<Entry> retires) {
    for (int index = 0; hasOverflowed && index < overflow.length; index++) {
      synchronized (segments[index >>> OVERFLOW_BITS_PER_SEGMENT]) {
        Entry entry = overflow[index];
        if (entry != null && retires.test(entry)) {
          overflow[index] = null;
          memory.add(-entry.bytes());
        }
      }
    }
  }

  private void countOverflow() {
    overflows.increment();
    if (!warned.get() && !warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "Policy "
              + policy
              + " holds its maximum of "
              + size()
              + " keys. New keys now share overflow windows and may be refused early. Raise "
              + (size() >= maxKeys ? "its max-keys" : "slidegate.max-memory")
              + " if this is normal traffic; slidegate.keys.overflow counts these decisions.");
    }
  }

  private void remove(Segment segment, Entry retired) {
    if (segment.remove(retired)) {
      release(retired);
    }
  }

  private void release(Entry removed) {
    keys.decrementAndGet();
    memory.add(-removed.bytes() - extraKeyBytes);
  }

  private Segment segment(long key) {
    return segments[(int) (key >>> segmentShift)];
  }

  private int overflowIndex(long key) {
    return (int) (key >>> (segmentShift - OVERFLOW_BITS_PER_SEGMENT));
  }
}
