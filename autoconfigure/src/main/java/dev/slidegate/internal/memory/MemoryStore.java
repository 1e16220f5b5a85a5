package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.memory.Fingerprinter.Fingerprint;
import dev.slidegate.internal.window.Census;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Quota;
import dev.slidegate.internal.window.Store;
import dev.slidegate.internal.window.Verdict;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One policy's keys in a bounded table that never forgets a live window.
 *
 * <p>While the table is full, new keys are counted together in overflow windows, and a key that
 * later gets an entry starts from a copy of its own. Both happen under the monitor of the key's
 * segment, so no permit can land in an overflow window after the copy was made.
 *
 * <p>The clock is read after the entry is found. A call is therefore never dated before the sweep
 * that dropped its key's earlier calls as expired.
 */
public final class MemoryStore implements Store {
  private static final System.Logger LOG = System.getLogger(MemoryStore.class.getName());
  private static final int SEGMENT_BITS = 6;
  private static final int OVERFLOW_BITS = 10;
  private static final int MIN_DEFAULT_MAX_KEYS = 1000;
  private static final int ENTRY_BYTES = 72;
  private static final int WINDOW_BYTES = 96;
  private static final int SLOT_BYTES = 16;

  /** Up to this size a sweep is quick enough to run for every reading of a gauge. */
  private static final int MAX_KEYS_FOR_FRESH_CENSUS = 5000;

  private final String policy;
  private final int maxKeys;
  private final TimeSource time;
  private final Fingerprinter fingerprinter = new Fingerprinter();
  private final Segment[] segments = new Segment[1 << SEGMENT_BITS];

  /** Indexed by the top bits of a hash, like the segments, whose monitors guard their share. */
  private final @Nullable Entry[] overflow = new Entry[1 << OVERFLOW_BITS];

  private final AtomicInteger keys = new AtomicInteger();
  private final LongAdder overflows = new LongAdder();
  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile Census census = Census.EMPTY;

  public MemoryStore(String policy, int maxKeys, TimeSource time) {
    this.policy = policy;
    this.maxKeys = maxKeys;
    this.time = time;
    Arrays.setAll(segments, index -> new Segment());
  }

  /** As many keys as fit in a tenth of the heap, if each fills the largest of these limits. */
  public static int defaultMaxKeys(Collection<Limit> limits) {
    long keyBytes = ENTRY_BYTES + WINDOW_BYTES;
    for (Limit limit : limits) {
      long slots = limit.quotas().stream().mapToLong(Quota::maxSlots).sum();
      keyBytes =
          Math.max(keyBytes, ENTRY_BYTES + (long) WINDOW_BYTES * limit.size() + SLOT_BYTES * slots);
    }
    long fitting = Runtime.getRuntime().maxMemory() / 10 / keyBytes;
    return (int) Math.min(Integer.MAX_VALUE, Math.max(MIN_DEFAULT_MAX_KEYS, fitting));
  }

  @Override
  public Verdict take(String key, Limit limit, long cost, long catchUpNanos) {
    Entry entry = find(key);
    Verdict verdict = entry == null ? null : entry.take(limit, cost, catchUpNanos, time.nanos());
    return verdict != null ? verdict : takeAsNew(key, limit, cost, catchUpNanos);
  }

  private Verdict takeAsNew(String key, Limit limit, long cost, long catchUpNanos) {
    return enter(key, entry -> entry.take(limit, cost, catchUpNanos, time.nanos()));
  }

  /** Counts permits that another store admitted, whether or not there is room here. */
  public Verdict mirror(String key, Limit limit, long cost) {
    Entry entry = find(key);
    Verdict verdict = entry == null ? null : entry.force(limit, cost, time.nanos());
    return verdict != null ? verdict : enter(key, found -> found.force(limit, cost, time.nanos()));
  }

  @Override
  public Verdict probe(String key, Limit limit, long ahead, long cost) {
    Entry entry = find(key);
    Verdict verdict = entry == null ? null : entry.probe(limit, ahead, cost, time.nanos());
    if (verdict != null) {
      return verdict;
    }
    Fingerprint print = fingerprinter.of(key);
    Segment segment = segment(print.hash());
    synchronized (segment) {
      Entry own = segment.findSurely(print);
      verdict = own == null ? null : own.probe(limit, ahead, cost, time.nanos());
      if (verdict != null) {
        return verdict;
      }
      Entry shared = overflow[overflowIndex(print)];
      Entry start = shared == null ? new Entry(print) : shared;
      return Objects.requireNonNull(start.probe(limit, ahead, cost, time.nanos()));
    }
  }

  @Override
  public @Nullable Verdict knownRefusal(String key, Limit limit, long cost) {
    Verdict verdict = probe(key, limit, 0, cost);
    return verdict.allowed() ? null : verdict;
  }

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public boolean isAvailable() {
    return true;
  }

  @Override
  public void reset(String key) {
    Fingerprint print = fingerprinter.of(key);
    Segment segment = segment(print.hash());
    Entry entry = segment.findSurely(print);
    if (entry != null) {
      entry.retire();
      remove(segment, entry);
    }
  }

  @Override
  public void resetAll() {
    for (int index = 0; index < overflow.length; index++) {
      synchronized (segmentOfOverflow(index)) {
        overflow[index] = null;
      }
    }
    for (Segment segment : segments) {
      synchronized (segment) {
        keys.addAndGet(
            -segment.removeIf(
                entry -> {
                  entry.retire();
                  return true;
                }));
      }
    }
    census = Census.EMPTY;
  }

  @Override
  public void sweep() {
    long nowNanos = time.nanos();
    CensusTaker own = new CensusTaker();
    for (Segment segment : segments) {
      keys.addAndGet(-segment.removeIf(entry -> entry.retireOrCount(nowNanos, own)));
    }
    CensusTaker shared = new CensusTaker();
    for (int index = 0; warned.get() && index < overflow.length; index++) {
      synchronized (segmentOfOverflow(index)) {
        Entry entry = overflow[index];
        if (entry != null && entry.retireOrCount(nowNanos, shared)) {
          overflow[index] = null;
        }
      }
    }
    census = own.finish(shared);
  }

  @Override
  public Census census() {
    if (keys.get() <= MAX_KEYS_FOR_FRESH_CENSUS) {
      sweep();
    }
    return census;
  }

  @Override
  public long keys() {
    return keys.get();
  }

  @Override
  public long overflows() {
    return overflows.sum();
  }

  private @Nullable Entry find(String key) {
    Fingerprint print = fingerprinter.of(key);
    long hash = print.hash();
    return segment(hash).find(hash, print.high(), print.low());
  }

  /** Runs a decision on the key's entry, on a new one, or else on its overflow window. */
  private Verdict enter(String key, Function<Entry, @Nullable Verdict> decision) {
    Fingerprint print = fingerprinter.of(key);
    Segment segment = segment(print.hash());
    synchronized (segment) {
      while (true) {
        Entry entry = segment.findSurely(print);
        if (entry == null) {
          entry = newEntry(segment, print);
        }
        Verdict verdict = decision.apply(entry);
        if (verdict != null) {
          return verdict;
        }
        remove(segment, entry);
      }
    }
  }

  private Entry newEntry(Segment segment, Fingerprint print) {
    int index = overflowIndex(print);
    Entry shared = overflow[index];
    if (keys.getAndUpdate(count -> count < maxKeys ? count + 1 : count) < maxKeys) {
      Entry entry = shared == null ? new Entry(print) : shared.copyFor(print, time.nanos());
      segment.add(entry);
      return entry;
    }
    overflows.increment();
    if (shared == null) {
      warnOnce();
      shared = new Entry(print);
      overflow[index] = shared;
    }
    return shared;
  }

  private void warnOnce() {
    if (!warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "Policy "
              + policy
              + " holds its maximum of "
              + maxKeys
              + " keys. New keys now share"
              + " overflow windows and may be refused early. Raise its max-keys if this is normal"
              + " traffic; slidegate.keys.overflow counts these decisions.");
    }
  }

  private void remove(Segment segment, Entry retired) {
    if (segment.remove(retired)) {
      keys.decrementAndGet();
    }
  }

  private Segment segment(long hash) {
    return segments[(int) (hash >>> (Long.SIZE - SEGMENT_BITS))];
  }

  private Segment segmentOfOverflow(int index) {
    return segments[index >>> (OVERFLOW_BITS - SEGMENT_BITS)];
  }

  private static int overflowIndex(Fingerprint print) {
    return (int) (print.hash() >>> (Long.SIZE - OVERFLOW_BITS));
  }
}
