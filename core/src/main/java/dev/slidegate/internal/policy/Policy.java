package dev.slidegate.internal.policy;

import dev.slidegate.KeyBannedEvent;
import dev.slidegate.ThresholdReachedEvent;
import dev.slidegate.TimeSource;
import dev.slidegate.Usage;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.RemoteStore;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreStatistics;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.time.WallClock;
import dev.slidegate.internal.waiting.WaitQueues;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One running policy: its present settings, its store, and all that it knows about its keys. */
public final class Policy {

  /** What calls share that have no key, and no request whose address could stand in. */
  public static final String NO_KEY = "(no key)";

  private final String name;
  private final Parts parts;
  private final Store store;
  private final Counts counts;
  private final WaitQueues queues;
  private final LiveSettings live;
  private final KeyLabels labels;
  private final MostRefused mostRefused;
  private final Overrides overrides;
  private final ClosedKeys closed;
  private final CallsInFlight inFlight;
  private final ParsedLimits parsedLimits;
  private final @Nullable Bans bans;
  private final @Nullable Thresholds thresholds;
  private final UnfinishedCalls unfinished = new UnfinishedCalls();

  private final Set<Limit> formerLimits = ConcurrentHashMap.newKeySet();
  private volatile PolicySettings settings;
  private volatile boolean someKeysSecret;

  /** Whether any key has an override or is closed. While none is, no call looks for them. */
  private volatile boolean hasExceptions;

  /** What the catalogue gives a policy to work with. */
  record Parts(
      Store store,
      MemoryStore local,
      SharedState state,
      MemoryAccount memory,
      Counts counts,
      WaitQueues queues,
      Timer timer,
      Events events) {}

  Policy(PolicySettings configured, Parts parts) {
    TimeSource time = parts.timer::nowNanos;
    PerKeySettings perKey = configured.perKey();
    this.name = configured.name();
    this.settings = configured;
    this.parts = parts;
    this.store = parts.store;
    this.counts = parts.counts;
    this.queues = parts.queues;
    this.labels = new KeyLabels(parts.state);
    this.mostRefused = new MostRefused(time, labels);
    this.inFlight = new CallsInFlight(name, perKey.maxHoldNanos(), parts.timer, queues);
    this.parsedLimits = new ParsedLimits(parts.memory, time);
    this.bans =
        perKey.ban() == null
            ? null
            : new Bans(name, perKey.ban(), configured.storage().keyBound(), parts.memory, time);
    this.thresholds =
        perKey.notifyAt().isEmpty()
            ? null
            : new Thresholds(perKey.notifyAt(), parts.state.notices(name, parts.memory));
    this.overrides = new Overrides(name, configured.algorithm(), parts.state, parts.memory, time);
    this.closed = new ClosedKeys(name, parts.state, time);
    this.live = new LiveSettings(configured, parts.state.table(name, "changes"), this::adopt);
  }

  /** Starts to follow what the fleet changes. */
  void start() {
    overrides.start(this::noteExceptions);
    closed.start(this::noteExceptions);
    live.start();
    noteExceptions();
  }

  private void adopt(PolicySettings changed) {
    if (!changed.limit().equals(settings.limit())) {
      formerLimits.add(settings.limit().withoutPlaces());
      Limit present = changed.limit().withoutPlaces();
      parts.local.measureAgainst(limit -> formerLimits.contains(limit) ? present : limit);
    }
    settings = changed;
    queues.wakeAll();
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
    return limit.hasCalendar() ? limit.in(withDrift(choice.calendar())) : limit;
  }

  /**
   * The policy's limit, if a call under it has only its key's rolling windows in memory to pass: it
   * is enforced, nobody waits, and no key is closed or has an override. Otherwise null.
   */
  public @Nullable Limit onlyLimit() {
    PolicySettings now = settings;
    return now.mode() == Mode.ENFORCE
            && store == parts.local
            && !hasExceptions
            && queues.waiting() == 0
            && now.limit().isRolling()
        ? now.limit()
        : null;
  }

  private BillingCalendar withDrift(BillingCalendar calendar) {
    return new BillingCalendar(calendar.zone(), calendar.billingDay(), wallClock().driftNanos());
  }

  /** Where {@link #limit} takes the limit from. A null choice could not be made. */
  public LimitChoice.Source source(String key, @Nullable LimitChoice choice) {
    if (overrides.apply(key, limit(settings, key, LimitChoice.NONE)) != null) {
      return LimitChoice.Source.OVERRIDE;
    }
    if (choice == null) {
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
  public Usage usage(String key, Limit limit) {
    KeyUsage usage =
        limit.isUnlimited() ? new KeyUsage(List.of(), null, false) : store.usage(key, limit).join();
    Row closure = closure(key);
    return usage.closedUntil(closure == null ? null : wallClock().instant(closure.untilNanos()));
  }

  /** Counts a call's final decision, and acts on it. */
  public void count(
      StoreDecision decision, boolean shadow, String key, boolean secretKey, long cost) {
    if (thresholds != null && store.isAvailable()) {
      thresholds.check(
          key,
          decision,
          cost,
          percent ->
              publish(
                  () ->
                      new ThresholdReachedEvent(
                          name, key, percent, usage(key, decision.appliedLimit()))));
    }
    Cause cause = decision.cause();
    if (cause == null) {
      counts.countAdmission();
    } else {
      countRefusal(cause, shadow, key, secretKey);
    }
  }

  private void countRefusal(Cause cause, boolean shadow, String key, boolean secretKey) {
    boolean masked = masks(secretKey);
    mostRefused.record(key, masked);
    if (shadow) {
      counts.countShadowRejection();
      counts.countAdmission();
      return;
    }
    counts.rejectionsFor(cause).increment();
    if (bans != null && cause == Cause.LIMIT && !isSharedWindow(key) && bans.count(key)) {
      long durationNanos = bans.durationNanos();
      if (closed.closeNow(
          new LabelledKey(key, labels.of(key, masked)), Cause.BANNED, durationNanos)) {
        Instant until = wallClock().instant(nowNanos() + durationNanos);
        publish(() -> new KeyBannedEvent(name, key, until));
      }
    }
  }

  /** One client could get everyone in such a window banned. */
  private boolean isSharedWindow(String key) {
    return key.equals("global")
        || key.equals(NO_KEY)
        || (!(isRemote() && store.isAvailable()) && !parts.local.holds(key));
  }

  private void publish(Supplier<Object> event) {
    if (!parts.events.offer(name, event)) {
      counts.countDroppedEvent();
    }
  }

  /** How operators see a key. */
  public String label(String key, boolean secretKey) {
    return labels.of(key, masks(secretKey));
  }

  private boolean masks(boolean secretKey) {
    return secretKey && !settings.perKey().showKeys();
  }

  /** The keys that a listing shows under a label. More than one is a rare chance. */
  public List<LabelledKey> listedAs(String label) {
    Map<String, String> keysById = new HashMap<>();
    Stream.concat(overrides.rows().stream(), closed.rows().stream())
        .filter(row -> row.label().equals(label))
        .forEach(row -> keysById.put(row.id(), parts.state.keyOf(row.id())));
    mostRefused.keysLabelled(label).forEach(key -> keysById.put(parts.state.id(key), key));
    return keysById.values().stream().map(key -> new LabelledKey(key, label)).toList();
  }

  /** Forgets a key's usage and opens it. Its override and its calls in flight stay. */
  public void reset(String key) {
    store.reset(key);
    if (bans != null) {
      bans.forget(key);
    }
    if (thresholds != null) {
      thresholds.notices().forget(key);
    }
    closed.resume(key);
    queues.wake(key);
  }

  void resetAll() {
    store.resetAll();
    if (bans != null) {
      bans.forgetAll();
    }
    if (thresholds != null) {
      thresholds.notices().forgetAll();
    }
    closed.clear();
    overrides.clear();
    queues.wakeAll();
  }

  void sweep() {
    mostRefused.restoreSampling();
    store.sweep();
    if (bans != null) {
      bans.sweep();
    }
    if (thresholds != null) {
      thresholds.notices().sweep();
    }
    overrides.sweep();
    closed.sweep();
    parsedLimits.sweep();
    live.sweep();
  }

  public Store store() {
    return store;
  }

  public boolean isRemote() {
    return store instanceof RemoteStore;
  }

  /** Whether overrides, closed keys and fleet changes reach other instances. */
  public boolean isFleetWide() {
    return parts.state.isFleetWide();
  }

  public StoreStatistics statistics() {
    return parts.local;
  }

  public Counts counts() {
    return counts;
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

  public CallsInFlight inFlight() {
    return inFlight;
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

  public UnfinishedCalls unfinished() {
    return unfinished;
  }

  public long nowNanos() {
    return parts.timer.nowNanos();
  }

  public WallClock wallClock() {
    return parts.timer.wallClock();
  }

  /** Whether some annotation counts secret keys here, whatever the policy's own key is. */
  public boolean hasSecretKeys() {
    return someKeysSecret;
  }

  public void noteSecretKeys() {
    someKeysSecret = true;
  }
}
