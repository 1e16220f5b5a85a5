package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.Usage;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreStatistics;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/**
 * One policy's windows in this JVM. A decision first tries the key's entry without any lock of the
 * table's, and goes the sure way only if there is none.
 *
 * <p>The clock is read before the look-up, which lets the processor do both at once. A reading that
 * is stale by then is harmless, since no call is dated before its entry was made.
 */
public final class MemoryStore implements LocalStore, StoreStatistics {
  private static final int SEGMENT_BITS = 6;

  /** A limit of one rate that only one key refers to. */
  private static final int OWN_LIMIT_BYTES = 128;

  /** Up to this size a sweep is quick enough to run for every reading of a gauge. */
  private static final int MAX_KEYS_FOR_FRESH_STATISTICS = 5000;

  /** How long a large table may go unswept, if it neither grows nor is watched. */
  private static final long MAX_UNSWEPT_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final KeyTable table;
  private final Fingerprinter prints;
  private final MemoryAccount memory;
  private final Places places;
  private final TimeSource time;
  private volatile UnaryOperator<Limit> present = UnaryOperator.identity();
  private volatile Swept swept = new Swept(KeyStatistics.EMPTY, 0, 0, 0);

  /** Whether the statistics have been read since the latest sweep. */
  private volatile boolean watched;

  private record Swept(KeyStatistics statistics, long nanos, int keys, long overflows) {}

  /** The table ends at {@code maxKeys}, or where the account does. */
  public MemoryStore(String policy, int maxKeys, MemoryAccount memory, TimeSource time) {
    this(
        new KeyTable(policy, maxKeys, memory, time, SEGMENT_BITS),
        new Fingerprinter(new SecureRandom()),
        memory,
        time);
  }

  MemoryStore(KeyTable table, Fingerprinter prints, MemoryAccount memory, TimeSource time) {
    this.table = table;
    this.prints = prints;
    this.memory = memory;
    this.places = new Places(memory);
    this.time = time;
  }

  @Override
  public StoreDecision take(String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    if (limit.hasPlaces()) {
      return takeWithPlace(key, limit, cost, kind, catchUpNanos);
    }
    long nowNanos = time.nanos();
    Entry entry = table.find(prints.of(key));
    StoreDecision decision =
        entry == null ? null : entry.take(limit, cost, kind, catchUpNanos, nowNanos, memory);
    return decision != null ? decision : takeAsNew(key, limit, cost, kind, catchUpNanos);
  }

  private StoreDecision takeWithPlace(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    Limit rates = limit.withoutPlaces();
    long needed = kind.needed(cost);
    return places.take(
        prints.of(key),
        limit,
        kind,
        false,
        mayTake ->
            mayTake && needed > 0 && !rates.isUnlimited()
                ? take(key, rates, cost, kind, catchUpNanos)
                : probeRates(key, rates, 0, needed));
  }

  /** Apart, so that the usual path stays small. */
  private StoreDecision takeAsNew(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    return table.enter(
        prints.of(key),
        catchUpNanos,
        true,
        (entry, nowNanos) -> entry.take(limit, cost, kind, catchUpNanos, nowNanos, memory));
  }

  @Override
  public StoreDecision mirror(String key, Limit limit, long cost, CallKind kind) {
    if (limit.hasPlaces()) {
      return places.take(
          prints.of(key),
          limit,
          kind,
          true,
          unused -> mirror(key, limit.withoutPlaces(), cost, kind));
    }
    return limit.isUnlimited()
        ? StoreDecision.unused(limit)
        : table.enter(
            prints.of(key),
            0,
            false,
            (entry, nowNanos) -> entry.mirror(limit, cost, kind, nowNanos, memory));
  }

  @Override
  public void charge(String key, Limit limit, long cost) {
    Limit rates = limit.withoutPlaces();
    if (!rates.isUnlimited()) {
      table.enter(
          prints.of(key),
          0,
          false,
          (entry, nowNanos) -> entry.charge(rates, cost, nowNanos, memory));
    }
  }

  @Override
  public void raise(String key, Limit rates, long[] used, long ageNanos, long[] olderNanos) {
    table.enter(
        prints.of(key),
        ageNanos + Arrays.stream(olderNanos).max().orElse(0),
        false,
        (entry, nowNanos) -> entry.raise(rates, used, nowNanos - ageNanos, olderNanos, memory));
  }

  @Override
  public MemoryAccount memory() {
    return memory;
  }

  @Override
  public StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    StoreDecision byRates = probeRates(key, limit.withoutPlaces(), ahead, cost);
    return limit.hasPlaces()
        ? byRates.withFreePlaces(limit, limit.places() - places.inFlight(prints.of(key)))
        : byRates;
  }

  private StoreDecision probeRates(String key, Limit limit, long ahead, long cost) {
    if (limit.isUnlimited()) {
      return StoreDecision.unused(limit);
    }
    Entry entry = table.find(prints.of(key));
    StoreDecision decision = entry == null ? null : entry.probe(limit, ahead, cost, time.nanos());
    return decision != null
        ? decision
        : table.consult(
            prints.of(key), (found, nowNanos) -> found.probe(limit, ahead, cost, nowNanos));
  }

  @Override
  public CompletableFuture<KeyUsage> usage(String key, Limit limit) {
    List<Usage.Rate> parts =
        table.consult(
            prints.of(key), (entry, nowNanos) -> entry.usage(limit.withoutPlaces(), nowNanos));
    if (limit.hasPlaces()) {
      long inFlight = places.inFlight(prints.of(key));
      parts.add(
          KeyUsage.Part.of(limit.rate(limit.size() - 1), inFlight, limit.places() - inFlight, 0));
    }
    return CompletableFuture.completedFuture(new KeyUsage(List.copyOf(parts), null, false));
  }

  /** Whether the key has windows of its own, rather than none or those of an overflow. */
  public boolean holds(String key) {
    return table.holds(prints.of(key));
  }

  /** Has each key pay for a limit of its own. Call it before the first decision. */
  public void expectOwnLimits() {
    table.reserveForEachKey(OWN_LIMIT_BYTES);
  }

  /** Has statistics measure a key by what has become of the limit of its latest call. */
  public void measureAgainst(UnaryOperator<Limit> presentLimit) {
    present = presentLimit;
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

  /** A sweep reads every key and so empties the processor's caches. Few are made in vain. */
  @Override
  public void sweep() {
    Swept last = swept;
    long nowNanos = time.nanos();
    int size = table.size();
    if (size <= MAX_KEYS_FOR_FRESH_STATISTICS
        || watched
        || size - last.keys > last.keys / 8
        || table.overflows() != last.overflows
        || nowNanos - last.nanos >= MAX_UNSWEPT_NANOS) {
      watched = false;
      long overflows = table.overflows();
      swept = new Swept(table.sweep(present), nowNanos, table.size(), overflows);
    }
  }

  @Override
  public KeyStatistics snapshot() {
    watched = true;
    if (table.size() <= MAX_KEYS_FOR_FRESH_STATISTICS) {
      sweep();
    }
    return swept.statistics;
  }

  @Override
  public long keys() {
    return table.size();
  }

  @Override
  public long maxKeys() {
    return table.maxKeys();
  }

  @Override
  public long overflows() {
    return table.overflows();
  }
}
