package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.store.StoreDecision;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * A bounded table of entries that never forgets a live one.
 *
 * While it is full, new keys are counted together in overflow windows, and a key that later gets an
 * entry starts from a copy of its own. Both happen under the monitor of the key's segment, so no
 * permit can land in an overflow window after the copy was made. Segments and overflow windows are
 * both chosen by a fingerprint's top bits, so each overflow window belongs to one segment.
 */
final class KeyTable {
  private static final System.Logger LOG = System.getLogger(KeyTable.class.getName());
  private static final int OVERFLOW_BITS_PER_SEGMENT = 4;

  private final String policy;
  private final int maxKeys;
  private final MemoryAccount memory;
  private final TimeSource time;
  private final int segmentShift;
  private final Segment[] segments;
  private final @Nullable Entry[] overflow;
  private final AtomicInteger keys = new AtomicInteger();
  private final LongAdder overflows = new LongAdder();
  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile boolean hasOverflowed;
  private volatile int extraKeyBytes;

  /** Decides on an entry, or returns null if it is retired. */
  interface Step<T> {
    @Nullable T on(Entry entry, long nowNanos);
  }

  KeyTable(String policy, int maxKeys, MemoryAccount memory, TimeSource time, int segmentBits) {
    this.memory = memory;
    this.policy = policy;
    this.maxKeys = maxKeys;
    this.time = time;
    this.segmentShift = Long.SIZE - segmentBits;
    this.segments = Stream.generate(Segment::new).limit(1L << segmentBits).toArray(Segment[]::new);
    this.overflow = new Entry[segments.length << OVERFLOW_BITS_PER_SEGMENT];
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
  StoreDecision enter(long key, long catchUpNanos, boolean decides, Step<StoreDecision> step) {
    Segment segment = segment(key);
    synchronized (segment) {
      while (true) {
        Entry own = segment.findSurely(key);
        long nowNanos = time.nanos();
        Entry entry = own != null ? own : newEntry(segment, key, nowNanos - catchUpNanos, decides);
        StoreDecision decision = step.on(entry, nowNanos);
        if (decision != null) {
          return decision;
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
    Entry entry = segment.findSurely(key);
    if (entry != null) {
      entry.retire();
      remove(segment, entry);
    }
  }

  void forgetAll() {
    dropOverflowIf(Entry::retire);
    for (Segment segment : segments) {
      synchronized (segment) {
        segment.removeIf(Entry::retire, this::release);
      }
    }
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

  /** Only while the table is empty. */
  void reserveForEachKey(int bytes) {
    extraKeyBytes = bytes;
  }

  boolean holds(long key) {
    return segment(key).findSurely(key) != null;
  }

  int size() {
    return keys.get();
  }

  /** Under the budget, as many keys as it holds now and as many more of their size as would fit. */
  long maxKeys() {
    long count = size();
    long keyBytes = count == 0 ? 2L * Entry.BYTES : Math.max(1, memory.heldBytes() / count);
    return maxKeys < Integer.MAX_VALUE
        ? maxKeys
        : Math.min(maxKeys, count + memory.freeBytes() / keyBytes);
  }

  long overflows() {
    return overflows.sum();
  }

  private Entry newEntry(Segment segment, long key, long createdNanos, boolean decides) {
    int index = overflowIndex(key);
    Entry shared = overflow[index];
    if (memory.freeBytes() - extraKeyBytes >= (shared == null ? Entry.BYTES : shared.bytes())
        && keys.getAndUpdate(count -> count < maxKeys ? count + 1 : count) < maxKeys) {
      Entry entry =
          shared == null ? new Entry(key, createdNanos) : shared.copyFor(key, createdNanos);
      memory.add(entry.bytes() + extraKeyBytes);
      segment.add(entry);
      return entry;
    }
    if (decides) {
      overflows.increment();
      warnOnce();
    }
    if (shared == null) {
      hasOverflowed = true;
      shared = new Entry(key, createdNanos);
      shared.overflow = true;
      memory.add(shared.bytes());
      overflow[index] = shared;
    }
    return shared;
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

  private void warnOnce() {
    if (!warned.get() && !warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "Policy "
              + policy
              + " holds its maximum of "
              + size()
              + " keys. New keys now share overflow windows and may be refused early. Raise "
              + (maxKeys < Integer.MAX_VALUE ? "its max-keys" : "slidegate.max-memory")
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
