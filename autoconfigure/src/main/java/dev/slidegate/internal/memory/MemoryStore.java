package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.window.Census;
import dev.slidegate.internal.window.Limit;
import dev.slidegate.internal.window.Quota;
import dev.slidegate.internal.window.Store;
import dev.slidegate.internal.window.Verdict;
import java.security.SecureRandom;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * One policy's windows in this JVM. A decision first tries the key's entry without any lock of the
 * table's, and goes the sure way only if there is none.
 *
 * <p>The clock is read before the look-up, which lets the processor do both at once. A reading that
 * is stale by then is harmless, since no call is dated before its entry was made.
 */
public final class MemoryStore implements Store {
  private static final int SEGMENT_BITS = 6;
  private static final int MIN_DEFAULT_MAX_KEYS = 1000;
  private static final int ENTRY_BYTES = 80;
  private static final int WINDOW_BYTES = 96;
  private static final int SLOT_BYTES = 16;

  /** Up to this size a sweep is quick enough to run for every reading of a gauge. */
  private static final int MAX_KEYS_FOR_FRESH_CENSUS = 5000;

  private final KeyTable table;
  private final Fingerprinter prints;
  private final TimeSource time;
  private volatile Census census = Census.EMPTY;

  public MemoryStore(String policy, int maxKeys, TimeSource time) {
    this(
        new KeyTable(policy, maxKeys, time, SEGMENT_BITS),
        new Fingerprinter(new SecureRandom()),
        time);
  }

  MemoryStore(KeyTable table, Fingerprinter prints, TimeSource time) {
    this.table = table;
    this.prints = prints;
    this.time = time;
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
    long nowNanos = time.nanos();
    Entry entry = table.find(prints.of(key));
    Verdict verdict = entry == null ? null : entry.take(limit, cost, catchUpNanos, nowNanos);
    return verdict != null ? verdict : takeAsNew(key, limit, cost, catchUpNanos);
  }

  /** Apart, and with a fingerprint of its own, so that the usual path allocates none. */
  private Verdict takeAsNew(String key, Limit limit, long cost, long catchUpNanos) {
    return table.enter(
        prints.of(key),
        catchUpNanos,
        (entry, nowNanos) -> entry.take(limit, cost, catchUpNanos, nowNanos));
  }

  /** Counts permits that another store admitted, whether or not there is room here. */
  public Verdict mirror(String key, Limit limit, long cost) {
    return table.enter(prints.of(key), 0, (entry, nowNanos) -> entry.force(limit, cost, nowNanos));
  }

  @Override
  public Verdict probe(String key, Limit limit, long ahead, long cost) {
    Entry entry = table.find(prints.of(key));
    Verdict verdict = entry == null ? null : entry.probe(limit, ahead, cost, time.nanos());
    return verdict != null
        ? verdict
        : table.consult(
            prints.of(key), (found, nowNanos) -> found.probe(limit, ahead, cost, nowNanos));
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
    table.forget(prints.of(key));
  }

  @Override
  public void resetAll() {
    table.forgetAll();
  }

  @Override
  public void sweep() {
    census = table.sweep();
  }

  @Override
  public Census census() {
    if (table.size() <= MAX_KEYS_FOR_FRESH_CENSUS) {
      sweep();
    }
    return census;
  }

  @Override
  public long keys() {
    return table.size();
  }

  @Override
  public long overflows() {
    return table.overflows();
  }
}
