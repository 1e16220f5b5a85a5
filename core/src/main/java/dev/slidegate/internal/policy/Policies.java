package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.figures.Figures;
import dev.slidegate.internal.figures.Instance;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.waiting.RequestThreads;
import dev.slidegate.internal.waiting.WaitBounds;
import dev.slidegate.internal.waiting.WaitQueues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The catalogue: every policy of the application, and the timer and budgets that they share. */
public final class Policies implements AutoCloseable {

  private final TimeSource time;
  private final Timer timer;
  private final Fleets fleets;
  private final MemoryBudget memory;
  private final RequestThreads requestThreads;
  private final boolean enabled;
  private final Sweeper sweeper = new Sweeper();
  private final DataDirectory directory;
  private final LocalStores localStores;
  private final Map<StoreKind, Fleet> joined = new ConcurrentHashMap<>();
  private final Map<SharedState, Figures> figures = new ConcurrentHashMap<>();
  private final Events events;
  private @Nullable Supplier<Instance> self;
  private boolean recordsMemory;
  private final List<Policy> all = new CopyOnWriteArrayList<>();
  private final List<Consumer<Policy>> observers = new ArrayList<>();

  /**
   * Creates an empty catalogue, on the clock of a directory that it closes in the end.
   *
   * @param enabled if false, every policy is off and kept in memory, whatever it says itself
   */
  public Policies(
      DataDirectory directory,
      Fleets fleets,
      Consumer<Object> publisher,
      MemoryBudget memory,
      RequestThreads requestThreads,
      boolean enabled) {
    this.directory = directory;
    this.localStores = new LocalStores(directory);
    this.time = directory.time();
    this.timer = new Timer(this.time);
    this.fleets = fleets;

    this.events = new Events(publisher);
    this.memory = memory;
    this.requestThreads = requestThreads;
    this.enabled = enabled;
  }

  public synchronized Policy add(PolicySettings settings) {
    Storage storage = settings.storage();
    Fleet fleet =
        enabled && storage.kind() != StoreKind.MEMORY
            ? joined.computeIfAbsent(
                storage.kind(), kind -> fleets.join(kind, settings.name(), time))
            : null;
    MemoryAccount account = memory.newAccount();
    Policy policy =
        new Policy(
            asRun(settings),
            fleet == null
                ? localStores.store(asRun(settings), account)
                : new MemoryStore(settings.name(), storage.maxKeys(), account, time),
            fleet,
            fleet == null ? localStores.state() : fleet.state(),
            new WaitQueues(new WaitBounds(settings.waiting(), account, requestThreads), timer),
            timer,
            events);
    policy.start();

    all.add(policy);
    sweeper.keep(policy);
    if (policy.isRemote() || recordsMemory) {
      record(policy);
    }
    observers.forEach(observer -> observer.accept(policy));
    return policy;
  }

  /** Keeps figures for policies in memory too, of which only this instance's endpoint can tell. */
  public synchronized void recordAll() {
    if (!recordsMemory) {
      recordsMemory = true;
      all.stream().filter(policy -> !policy.isRemote()).forEach(this::record);
    }
  }

  private void record(Policy policy) {
    SharedState state = policy.state();
    Figures own = figures.get(state);
    if (own == null) {
      own = new Figures(selfSupplier(), state, timer, memory);
      figures.put(state, own);
      state.publish(own);
      sweeper.everySecond(own::sample);
    }
    own.add(new PolicyFigures(policy, state));
  }

  /**
   * Those of all policies on the same store, for one that is remote or after {@link #recordAll}.
   */
  public synchronized Figures figures(Policy policy) {
    return Objects.requireNonNull(figures.get(policy.state()));
  }

  /** Has the other instances hear of a change of this one's with the next poll. */
  public void publishSoon(Policy policy) {
    policy.state().publishSoon();
  }

  public Instance self() {
    return selfSupplier().get();
  }

  private synchronized Supplier<Instance> selfSupplier() {
    if (self == null) {
      self = Instance.self(timer.wallClock().instant(timer.nowNanos()));
    }
    return self;
  }

  private PolicySettings asRun(PolicySettings settings) {
    return enabled ? settings : settings.with(settings.limit(), Mode.OFF);
  }

  /**
   * Applies the limit, the tiers and the mode of a refreshed configuration, and keeps the counts.
   */
  public void reconfigure(Policy policy, PolicySettings refreshed) {
    policy.live().reconfigure(asRun(refreshed));
  }

  /** Shows an observer every policy: those there are now, and those that are added later. */
  public synchronized void observe(Consumer<Policy> observer) {
    observers.add(observer);
    all.forEach(observer);
  }

  public List<Policy> all() {
    return Collections.unmodifiableList(all);
  }

  public Timer timer() {
    return timer;
  }

  public DataDirectory directory() {
    return directory;
  }

  public MemoryBudget memory() {
    return memory;
  }

  public boolean isEnabled() {
    return enabled;
  }

  public void resetAll() {
    // Those in memory go first, since a remote store can throw.
    all.stream().sorted(Comparator.comparing(Policy::isRemote)).forEach(Policy::resetAll);
  }

  /** Tells the other instances that this one is going, while its connections still work. */
  public void leaveFleets() {
    joined.values().forEach(fleet -> fleet.state().leave());
  }

  @Override
  public void close() {
    all.forEach(Policy::awaitDeferred);
    joined.values().forEach(Fleet::close);
    timer.close();
    sweeper.close();
    events.close();
    directory.close();
  }
}
