package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.fleet.Accounts;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.limit.Billing;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreWriteException;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.time.WallClock;
import dev.slidegate.internal.waiting.WaitQueues;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One running policy: its present settings, its store, and all that it knows about its keys. */
public final class Policy {

  /** What calls share that have no key, and no request whose address could stand in. */
  public static final String NO_KEY = "(no key)";

  private final String name;
  private final Store store;
  private final MemoryStore local;
  private final SharedState state;
  private final @Nullable Accounts accounts;
  private final Timer timer;
  private final Counts counts = new Counts();
  private final WaitQueues queues;
  private final LiveSettings live;
  private final KeyLabels labels;
  private final MostRefused mostRefused;
  private final Shares shares;
  private final AdaptiveLimits adaptive;
  private final Outcomes outcomes;
  private final Overrides overrides;
  private final ClosedKeys closed;
  private final AuditTrail audit;
  private final ParsedLimits parsedLimits;
  private final KnownLimits knownLimits;

  /** With the time at which each was last in force. */
  private final Map<Limit, Long> formerLimits = new ConcurrentHashMap<>();

  /** The last task of {@link #onceFresh} that had to wait. */
  private final AtomicReference<CompletableFuture<?>> deferred =
      new AtomicReference<>(SharedState.FRESH);

  private volatile PolicySettings settings;
  private volatile boolean someKeysSecret;

  /** Whether any key has an override or is closed. While none is, no call looks for them. */
  private volatile boolean hasExceptions;

  /** Without a fleet it counts in its own table. */
  Policy(
      PolicySettings configured,
      MemoryStore local,
      @Nullable Fleet fleet,
      SharedState state,
      WaitQueues queues,
      Timer timer,
      Events events) {
    TimeSource time = timer::nowNanos;
    this.name = configured.name();
    this.settings = configured;
    this.store =
        fleet == null
            ? local
            : fleet.store(configured.limit(), configured.storage(), local, counts);
    this.accounts =
        fleet == null || !configured.storage().isBilled()
            ? null
            : fleet.accounts(configured.name(), configured.storage(), store);
    this.local = local;
    this.state = state;
    this.timer = timer;
    this.queues = queues;
    this.labels = new KeyLabels(state);
    this.mostRefused =
        new MostRefused(() -> timer.nowNanos() + timer.wallClock().driftNanos(), labels);
    mostRefused.follow(configured);
    this.adaptive = new AdaptiveLimits(local, time);
    this.shares = new Shares(local, labels, configured.perKey().showKeys());
    this.parsedLimits = new ParsedLimits(local.memory(), time);
    this.knownLimits = new KnownLimits(local, time);
    this.overrides = new Overrides(name, configured.algorithm(), state, local.memory(), time);
    this.closed = new ClosedKeys(name, state, time);
    this.audit = new AuditTrail(name, state, timer);
    this.live =
        new LiveSettings(
            configured, state.table(name, "changes", SharedTable.MAX_ROWS), this::adopt);
    Consumer<Supplier<Object>> publish =
        event -> {
          if (!events.offer(configured.name(), event)) {
            counts.countDroppedEvent();
          }
        };
    PerKeySettings perKey = configured.perKey();
    PerKeySettings.Ban ban = perKey.ban();
    this.outcomes =
        new Outcomes(
            perKey.showKeys(),
            counts,
            mostRefused,
            perKey.notifyAt().isEmpty()
                ? null
                : new Thresholds(this::settings, store, local, this::usage, publish),
            ban == null ? null : new Bans(name, ban, store, local, closed, labels, timer),
            publish);
  }

  /** Starts to follow what the fleet changes. */
  void start() {
    if (settings.perKey().ownLimits()) {
      local.expectOwnLimits();
    }
    if (outcomes.hasThresholds()) {
      store.expectThresholds();
    }
    local.openCalls().watch(name, settings.perKey().maxHoldNanos(), timer, queues::wake);
    state.onLoss(
        id ->
            audit.add(
                id,
                "The store came back empty, and its counts started afresh",
                AuditTrail.Result.DONE,
                AuditNote.NONE));
    overrides.start(this::noteExceptions);
    closed.start(this::noteExceptions);
    live.start();
    noteExceptions();
  }

  private void adopt(PolicySettings changed) {
    if (!changed.limit().equals(settings.limit())) {
      formerLimits.put(settings.limit(), nowNanos());
      if (!Objects.equals(changed.limit().concurrent(), settings.limit().concurrent())) {
        adaptive.forgetAll();
      }
      Limit present = changed.limit();
      local.measureAgainst(limit -> formerLimits.containsKey(limit) ? present : limit);
    }
    settings = changed;
    mostRefused.follow(changed);
    queues.wakeAll();
  }

  /** Whether keys may still have counts in a window from an earlier limit that had it. */
  public boolean hadWindow(Rate rate) {
    return formerLimits.entrySet().stream()
        .anyMatch(
            former ->
                nowNanos() - former.getValue() < rate.reachNanos()
                    && former.getKey().rates().stream()
                        .anyMatch(each -> each.windowNanos() == rate.windowNanos()));
  }

  private void noteExceptions() {
    synchronized (this) {
      hasExceptions = !overrides.isEmpty() || !closed.isEmpty();
    }
    queues.wakeAll();
  }

  public String name() {
    return name;
  }

  /** The settings that apply now. */
  public PolicySettings settings() {
    return settings;
  }

  /** The settings before any live change. */
  public PolicySettings configured() {
    return live.configured();
  }

  public LiveSettings live() {
    return live;
  }

  /** A key's limit: from {@code limit-from}, else its tier, else the policy; then its override. */
  public Limit limit(PolicySettings now, String key, LimitChoice choice) {
    Limit limit = choice.own() != null ? choice.own() : now.limit(choice.tier());
    if (hasExceptions) {
      limit = Objects.requireNonNullElse(overrides.apply(key, limit), limit);
    }
    if (limit.isAdaptive()) {
      limit = adaptive.sized(key, limit);
    }
    Storage storage = now.storage();
    boolean billed = storage.isBilled() && isRemote();
    if (!billed && !limit.hasCalendar()) {
      return limit;
    }
    BillingCalendar calendar = choice.calendar().withDrift(wallClock().driftNanos());
    if (!billed) {
      return limit.in(calendar);
    }
    return (choice.guessed() ? limit.withoutOverage() : limit)
        .in(calendar)
        .with(
            new Billing(storage.credits(), storage.historyDays() > 0, calendar, choice.guessed()));
  }

  /**
   * The policy's limit, if a call under it has only its key's rolling windows in memory to pass: it
   * is enforced, nobody waits, and no key is closed or has an override. Otherwise null.
   */
  public @Nullable Limit onlyLimit() {
    PolicySettings now = settings;
    return now.mode() == Mode.ENFORCE
            && store == local
            && !hasExceptions
            && queues.waiting() == 0
            && !outcomes.hasThresholds()
            && now.limit().hasRates()
            && !now.limit().hasCalendar()
            && !now.limit().hasPlaces()
        ? now.limit()
        : null;
  }

  /**
   * As {@link SharedState#whenFresh}. Until then the settings, overrides and closed keys may be out
   * of date.
   */
  public CompletableFuture<?> whenFresh() {
    CompletableFuture<?> earlier = Objects.requireNonNull(deferred.get());
    return earlier.isDone() ? state.whenFresh() : earlier;
  }

  /**
   * Runs a task that does not block {@link #whenFresh}, and ahead of whoever asks for that later.
   */
  public void onceFresh(Runnable task) {
    CompletableFuture<?> fresh = whenFresh();
    if (fresh.isDone()) {
      task.run();
      return;
    }
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    var unused =
        CompletableFuture.allOf(fresh, deferred.getAndSet(done))
            .thenRun(task)
            .whenComplete((nothing, failure) -> done.complete(true));
  }

  /** Waits for such tasks. */
  void awaitDeferred() {
    Objects.requireNonNull(deferred.get()).join();
  }

  /** Whether it is known to be off, so that calls need not even be looked at. */
  public boolean isOff() {
    return settings.mode() == Mode.OFF && whenFresh().isDone();
  }

  /** Where {@link #limit} takes the limit from. A null choice could not be made. */
  public LimitChoice.Source source(String key, @Nullable LimitChoice choice) {
    if (overrides.apply(key, limit(settings, key, LimitChoice.NONE)) != null) {
      return LimitChoice.Source.OVERRIDE;
    }
    if (choice == null || choice.guessed()) {
      return LimitChoice.Source.UNKNOWN;
    }
    if (choice.own() != null) {
      return LimitChoice.Source.LIMIT_FROM;
    }
    return choice.tier() != null && settings.tiers().find(choice.tier()) != null
        ? LimitChoice.Source.TIER
        : LimitChoice.Source.LIMIT;
  }

  /** The key's pause or ban, or null if it is open. */
  public @Nullable Row closure(String key) {
    return hasExceptions ? closed.find(key) : null;
  }

  /** Blocks for a round trip, if the store is remote. */
  public KeyUsage usage(String key, Limit limit) {
    KeyUsage usage =
        limit.counts() || limit.billing() != null
            ? store.usage(key, limit).join()
            : KeyUsage.NOTHING;
    Row closure = closure(key);
    return usage.closedUntil(closure == null ? null : wallClock().instant(closure.untilNanos()));
  }

  /** How operators see a key. */
  public String label(String key, boolean secretKey) {
    return labels.of(key, secretKey && !settings.perKey().showKeys());
  }

  /** The keys that a listing shows under a label. More than one is a rare chance. */
  public List<LabelledKey> listedAs(String label) {
    Map<String, String> keysById = new HashMap<>();
    overrides.listed().stream()
        .filter(each -> each.row().label().equals(label))
        .forEach(each -> keysById.put(each.keyId(), state.keyOf(each.keyId())));
    closed.rows().stream()
        .filter(row -> row.label().equals(label))
        .forEach(row -> keysById.put(row.id(), state.keyOf(row.id())));
    mostRefused.keysLabelled(label).forEach(key -> keysById.put(state.id(key), key));
    return keysById.values().stream().map(key -> new LabelledKey(key, label)).toList();
  }

  /** Forgets a key's usage and opens it. Its override and its calls in flight stay. */
  public void reset(String key) {
    whenFresh().join();
    StoreWriteException.inSteps(List.of(() -> store.reset(key), () -> closed.resume(key)));
    queues.wake(key);
  }

  /** Forgets what a key has used of one rate. Its other windows and any pause or ban stay. */
  public void reset(String key, Limit limit, Rate rate) {
    whenFresh().join();
    store.reset(key, limit, rate);
    queues.wake(key);
  }

  void resetAll() {
    whenFresh().join();
    StoreWriteException.inSteps(List.of(store::resetAll, closed::clear, overrides::clear));
    knownLimits.forgetAll();
    adaptive.forgetAll();
    queues.wakeAll();
  }

  void sweep() {
    mostRefused.restoreSampling();
    store.sweep();
    shares.sweep();
    adaptive.sweep();
    overrides.sweep();
    closed.sweep();
    audit.sweep();
    parsedLimits.sweep();
    knownLimits.sweep();
    live.sweep();
  }

  public Store store() {
    return store;
  }

  /**
   * Whether its counts, overrides, closed keys and fleet changes are shared with other instances.
   */
  public boolean isRemote() {
    return store != local;
  }

  /** As {@link SharedState#outlivesRestart}. */
  public boolean outlivesRestart() {
    return state.outlivesRestart();
  }

  /** This instance's table, which is the store unless the policy {@link #isRemote}. */
  public MemoryStore local() {
    return local;
  }

  /** Null unless it has {@code credits} or {@code history}, and is kept where they are. */
  public @Nullable Accounts accounts() {
    return accounts;
  }

  SharedState state() {
    return state;
  }

  /** The key that tables know by an id, or text that the store takes for it. */
  public String keyOf(String id) {
    return state.keyOf(id);
  }

  public Outcomes outcomes() {
    return outcomes;
  }

  public AuditTrail audit() {
    return audit;
  }

  public Counts counts() {
    return counts;
  }

  public AdaptiveLimits adaptive() {
    return adaptive;
  }

  /** The present size of its adaptive limit, the lowest among its keys, or 0 if it has none. */
  public long concurrencyLimit() {
    return adaptive.lowest(settings.limit());
  }

  public Shares shares() {
    return shares;
  }

  public MostRefused mostRefused() {
    return mostRefused;
  }

  public Overrides overrides() {
    return overrides;
  }

  public ClosedKeys closed() {
    return closed;
  }

  public KnownLimits knownLimits() {
    return knownLimits;
  }

  public ParsedLimits parsedLimits() {
    return parsedLimits;
  }

  public WaitQueues queues() {
    return queues;
  }

  public int waiting() {
    return queues.waiting();
  }

  public long nowNanos() {
    return timer.nowNanos();
  }

  public WallClock wallClock() {
    return timer.wallClock();
  }

  /** Whether some annotation counts secret keys here, whatever the policy's own key is. */
  public boolean hasSecretKeys() {
    return someKeysSecret;
  }

  public void noteSecretKeys() {
    someKeysSecret = true;
  }
}
