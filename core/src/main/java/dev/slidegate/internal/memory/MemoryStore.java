package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.KeyStatistics;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.OpenCall;
import dev.slidegate.internal.store.OpenCalls;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.RoundTrip;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.text.Fingerprinter;
import dev.slidegate.internal.window.Mark;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One policy's windows in this JVM. A decision first tries the key's entry without any lock of the
 * table's, and goes the sure way only if there is none.
 *
 * <p>The clock is read before the look-up, which lets the processor do both at once. A reading that
 * is stale by then is harmless, since no call is dated before its entry was made.
 */
public final class MemoryStore implements Store {
  /** A data directory stores overflow windows, so their number is part of its format. */
  static final int SEGMENT_BITS = 6;

  /** A limit of one rate that only one key refers to. */
  private static final int OWN_LIMIT_BYTES = 128;

  /** Up to this size a sweep is quick enough to run for every reading of a gauge. */
  private static final int MAX_KEYS_FOR_FRESH_STATISTICS = 5000;

  /** How long a large table may go unswept, if it neither grows nor is watched. */
  private static final long MAX_UNSWEPT_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final KeyTable table;
  private final Fingerprinter prints;
  private final MemoryAccount memory;
  private final @Nullable KeyJournal journal;
  private final OpenCalls openCalls;
  private final TimeSource time;
  private final AtomicReference<@Nullable ShareTable> shares = new AtomicReference<>();
  private volatile UnaryOperator<Limit> present = UnaryOperator.identity();
  private volatile Swept swept = new Swept(KeyStatistics.EMPTY, 0, 0, 0);

  /** Whether the statistics have been read since the latest sweep. */
  private volatile boolean watched;

  private record Swept(KeyStatistics statistics, long nanos, int keys, long overflows) {}

  /** The table ends at {@code maxKeys}, or where the account does. */
  public MemoryStore(String policy, int maxKeys, MemoryAccount memory, TimeSource time) {
    this(
        new KeyTable(policy, maxKeys, memory, time, SEGMENT_BITS, null),
        Fingerprinter.random(),
        memory,
        time);
  }

  /** A policy's own store. With a journal it starts from what that has restored. */
  public MemoryStore(
      Limit limit,
      int maxKeys,
      MemoryAccount memory,
      TimeSource time,
      Fingerprinter prints,
      @Nullable KeyJournal journal) {
    this(
        new KeyTable(limit.policy(), maxKeys, memory, time, SEGMENT_BITS, journal),
        prints,
        memory,
        time);
    if (journal != null) {
      journal.moveTo(table, limit);
    }
  }

  MemoryStore(KeyTable table, Fingerprinter prints, MemoryAccount memory, TimeSource time) {
    this.table = table;
    this.prints = prints;
    this.journal = table.journal();
    this.memory = memory;
    this.openCalls = new OpenCalls(memory);
    this.time = time;
  }

  @Override
  public CompletableFuture<StoreDecision> decide(StoreRequest request, RoundTrip trip) {
    return CompletableFuture.completedFuture(decide(request));
  }

  /** Memory decides every request at once. */
  public StoreDecision decide(StoreRequest request) {
    Share share = request.share();
    return share == null ? decideWhole(request) : shares().decide(request, share);
  }

  /** It is made for the first call that has a share. */
  public ShareTable shares() {
    if (shares.get() == null) {
      shares.compareAndSet(null, new ShareTable(this, table, prints, time));
    }
    return Objects.requireNonNull(shares.get());
  }

  private Optional<ShareTable> anyShares() {
    return Optional.ofNullable(shares.get());
  }

  StoreDecision decideWhole(StoreRequest request) {
    CallKind kind = request.kind();
    if (kind == null) {
      return probe(request.key(), request.limit(), request.ahead(), request.cost());
    }
    if (request.limit().hasRates() && !request.limit().hasPlaces() && !request.unsettled()) {
      return takeRates(
          request.key(), request.limit(), request.cost(), kind, request.catchUpNanos());
    }
    // Whoever is refused for a call's place or permits must find it among the open ones.
    synchronized (openCalls.lock(request.key())) {
      if (request.limit().hasPlaces() && freePlaces(request.key(), request.limit()) <= 0) {
        return probe(request.key(), request.limit(), 0, request.needed());
      }
      return open(
          request,
          request.needed() > 0 && request.limit().hasRates()
              ? takeRates(
                  request.key(), request.limit(), request.cost(), kind, request.catchUpNanos())
              : probeRates(request.key(), request.limit(), 0, 0));
    }
  }

  /** Takes a cost if every rate has room, whatever the limit says of places. */
  public StoreDecision takeRates(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    long nowNanos = time.nanos();
    return takeRates(key, prints.of(key), limit, cost, kind, catchUpNanos, nowNanos);
  }

  StoreDecision takeRates(
      String key,
      long print,
      Limit limit,
      long cost,
      CallKind kind,
      long catchUpNanos,
      long nowNanos) {
    Entry entry = table.find(print);
    StoreDecision decision =
        entry == null
            ? null
            : entry.take(limit, cost, kind, catchUpNanos, nowNanos, memory, journal);
    return decision != null ? decision : takeAsNew(key, limit, cost, kind, catchUpNanos);
  }

  /** Apart, so that the usual path stays small. */
  private StoreDecision takeAsNew(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    return table.enter(
        prints.of(key),
        limit,
        catchUpNanos,
        true,
        (entry, nowNanos) ->
            entry.take(limit, cost, kind, catchUpNanos, nowNanos, memory, journal));
  }

  private StoreDecision open(StoreRequest request, StoreDecision byRates) {
    boolean staysOpen = byRates.allowed() && (request.wantsPlace() || request.unsettled());
    OpenCall call =
        staysOpen
            ? openCalls.open(
                request.key(),
                request.share(),
                request.wantsPlace(),
                request.unsettled() ? request.cost() : 0)
            : null;
    return byRates.opened(
        request.limit().hasPlaces() ? freePlaces(request.key(), request.limit()) : 0, call);
  }

  private long freePlaces(String key, Limit limit) {
    return limit.places() - openCalls.places(key);
  }

  /**
   * Counts a call that a shared store admitted, whether or not there is room here. That store made
   * the decision, so a full table neither warns nor counts an overflow.
   */
  public StoreDecision mirror(StoreRequest admitted) {
    Share share = admitted.share();
    StoreDecision whole = mirrorWhole(admitted);
    return share == null ? whole : shares().counted(admitted, share, whole);
  }

  @Override
  public void chargeShare(String key, Share share, Limit limit, long cost) {
    shares().charge(key, share, limit, cost);
  }

  private StoreDecision mirrorWhole(StoreRequest admitted) {
    Limit limit = admitted.limit();
    CallKind kind = Objects.requireNonNull(admitted.kind());
    return open(
        admitted,
        limit.hasRates()
            ? table.enter(
                prints.of(admitted.key()),
                limit,
                0,
                false,
                (entry, nowNanos) -> entry.mirror(limit, admitted.cost(), kind, nowNanos, memory))
            : StoreDecision.unused(limit));
  }

  @Override
  public void charge(String key, Limit limit, long cost) {
    if (limit.hasRates()) {
      table.enter(
          prints.of(key),
          limit,
          0,
          false,
          (entry, nowNanos) -> entry.charge(limit, cost, nowNanos, memory, journal));
    }
  }

  /**
   * Counts whatever a key's windows lack of the usage that a shared store saw a while ago.
   *
   * @param used the permits under each rate
   * @param olderNanos how long before that moment each rate's missing permits are dated
   */
  public void raise(String key, Limit limit, long[] used, long ageNanos, long[] olderNanos) {
    table.enter(
        prints.of(key),
        limit,
        ageNanos + Arrays.stream(olderNanos).max().orElse(0),
        false,
        (entry, nowNanos) -> entry.raise(limit, used, nowNanos - ageNanos, olderNanos, memory));
  }

  @Override
  public @Nullable StoreDecision knownRefusal(StoreRequest request) {
    StoreDecision decision = decide(request.asProbe());
    return decision.allowed() ? null : decision;
  }

  /** Tells what a call would meet behind so many permits, and changes nothing. */
  public StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    StoreDecision byRates = probeRates(key, limit, ahead, cost);
    return limit.hasPlaces() ? byRates.withFreePlaces(freePlaces(key, limit)) : byRates;
  }

  private StoreDecision probeRates(String key, Limit limit, long ahead, long cost) {
    if (!limit.hasRates()) {
      return StoreDecision.unused(limit);
    }
    return probeRates(prints.of(key), limit, ahead, cost, time.nanos());
  }

  StoreDecision probeRates(long print, Limit limit, long ahead, long cost, long clockNanos) {
    Entry entry = table.find(print);
    StoreDecision decision = entry == null ? null : entry.probe(limit, ahead, cost, clockNanos);
    return decision != null
        ? decision
        : table.consult(print, (found, nowNanos) -> found.probe(limit, ahead, cost, nowNanos));
  }

  public List<Reading> readings(String key, Limit limit) {
    return table.consult(prints.of(key), (entry, nowNanos) -> entry.readings(limit, nowNanos));
  }

  @Override
  public CompletableFuture<KeyUsage> usage(String key, Limit limit) {
    Rate quota = limit.quota();
    long epochNanos = time.nanos() + (quota == null ? 0 : quota.calendar().driftNanos());
    return CompletableFuture.completedFuture(
        KeyUsage.of(limit, readings(key, limit), openCalls.places(key), null, epochNanos));
  }

  @Override
  public CompletableFuture<Settled> settled(String key, Limit limit, boolean afterRefusal) {
    Settled settled = Settled.NOTHING;
    synchronized (openCalls.lock(key)) {
      if (holds(key)) {
        Reading longest = readings(key, limit).get(limit.rateCount() - 1);
        settled =
            new Settled(
                longest.used() - openCalls.unsettled(key) - marked(key, KeyTable.INHERITED),
                longest.clearNanos());
      }
    }
    return CompletableFuture.completedFuture(settled);
  }

  @Override
  public CompletableFuture<Boolean> claim(String key, String name, long durationNanos) {
    return CompletableFuture.completedFuture(mark(key, Mark.id(name), durationNanos));
  }

  /**
   * Gives a key a {@link Mark}, if there is room for the key. False if it has that mark already.
   */
  public boolean mark(String key, long id, long durationNanos) {
    return !Boolean.FALSE.equals(
        table.enterOwn(
            prints.of(key),
            (entry, nowNanos) ->
                entry.mark(new Mark(id, 1, nowNanos + durationNanos), nowNanos, memory, journal)));
  }

  public boolean isMarked(String key, long id) {
    return marked(key, id) != 0;
  }

  private long marked(String key, long id) {
    Entry entry = table.findSurely(prints.of(key));
    return entry == null ? 0 : entry.marked(id, time.nanos());
  }

  public void unmark(String key, long id) {
    Entry entry = table.findSurely(prints.of(key));
    if (entry != null && entry.marked(id, time.nanos()) != 0) {
      entry.unmark(id, memory);
    }
  }

  /**
   * Counts a refusal beside the key's windows, and says whether it is the one that fills a rate of
   * refusals. Those in an overflow window may be other keys', and are not counted.
   */
  public boolean countRefusal(String key, Rate refusals) {
    return Boolean.TRUE.equals(
        table.enterOwn(
            prints.of(key), (entry, nowNanos) -> entry.countUpTo(refusals, nowNanos, memory)));
  }

  /** Whether the key has windows of its own, rather than none or those of an overflow. */
  public boolean holds(String key) {
    return table.findSurely(prints.of(key)) != null;
  }

  /** What stands for a key here, and gives nothing away. */
  public long fingerprint(String key) {
    return prints.of(key);
  }

  public boolean holds(long fingerprint) {
    return table.findSurely(fingerprint) != null;
  }

  public OpenCalls openCalls() {
    return openCalls;
  }

  /** Pays for all that this instance keeps about the policy's keys. */
  public MemoryAccount memory() {
    return memory;
  }

  /** Has {@link #settled} leave out what a key took over from an overflow window. */
  @Override
  public void expectThresholds() {
    table.markInheritance();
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
  public void reset(String key, Limit limit, Rate rate) {
    Entry entry = table.findSurely(prints.of(key));
    if (entry != null) {
      entry.forget(rate, limit.isLongest(rate), memory, journal);
    }
  }

  @Override
  public void resetAll() {
    table.forgetAll();
    anyShares().ifPresent(ShareTable::forgetAll);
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
      anyShares().ifPresent(ShareTable::sweep);
      long overflows = table.overflows();
      swept = new Swept(table.sweep(present), nowNanos, table.size(), overflows);
    }
  }

  /** A recent count, which is quick to get at any size. */
  public KeyStatistics snapshot() {
    watched = true;
    if (table.size() <= MAX_KEYS_FOR_FRESH_STATISTICS) {
      sweep();
    }
    return swept.statistics;
  }

  /** The count of the last sweep, which costs nothing and hastens none. */
  public KeyStatistics lastSnapshot() {
    return swept.statistics;
  }

  /** How many keys are held now, those that expired since the last sweep included. */
  public long keys() {
    return table.size();
  }

  /** About how many keys it could hold now. */
  public long maxKeys() {
    return table.maxKeys();
  }

  /** How many decisions were made in an overflow window, or started from one. */
  public long overflows() {
    return table.overflows() + anyShares().map(ShareTable::overflows).orElse(0L);
  }
}
