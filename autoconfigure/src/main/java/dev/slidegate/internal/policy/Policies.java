package dev.slidegate.internal.policy;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.RemoteStores;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.internal.time.Timer;
import dev.slidegate.internal.waiting.RequestThreads;
import dev.slidegate.internal.waiting.WaitBounds;
import dev.slidegate.internal.waiting.WaitQueues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The catalogue: every policy of the application, and the timer and budgets that they share. */
public final class Policies implements AutoCloseable {
  private final TimeSource time;
  private final Timer timer;
  private final RemoteStores remoteStores;
  private final MemoryBudget memory;
  private final RequestThreads requestThreads;
  private final boolean enabled;
  private final Sweeper sweeper = new Sweeper();
  private final KeyLabels labels = new KeyLabels();
  private final List<Policy> all = new CopyOnWriteArrayList<>();
  private final List<Consumer<Policy>> observers = new ArrayList<>();

  /** When not enabled, every policy is off and kept in memory, whatever it says itself. */
  public Policies(
      TimeSource time,
      RemoteStores remoteStores,
      MemoryBudget memory,
      RequestThreads requestThreads,
      boolean enabled) {
    this.time = Clocks.monotonic(time);
    this.timer = new Timer(this.time);
    this.remoteStores = remoteStores;
    this.memory = memory;
    this.requestThreads = requestThreads;
    this.enabled = enabled;
  }

  public synchronized Policy add(PolicySettings settings) {
    PolicySettings.Storage storage = settings.storage();
    Integer maxKeys = storage.maxKeys();
    MemoryAccount account = maxKeys == null ? memory.newAccount() : MemoryAccount.UNBOUNDED;
    MemoryStore local =
        new MemoryStore(
            settings.name(), maxKeys == null ? Integer.MAX_VALUE : maxKeys, account, time);
    Counts counts = new Counts();
    Policy policy =
        new Policy(
            enabled ? settings : settings.with(settings.limit(), Mode.OFF),
            enabled && storage.kind() == StoreKind.REDIS
                ? remoteStores.create(settings.limit(), storage.onFailure(), local, counts)
                : local,
            local,
            counts,
            new MostRefused(time, labels),
            new WaitQueues(new WaitBounds(settings.waiting(), account, requestThreads), timer));
    all.add(policy);
    sweeper.keep(policy);
    observers.forEach(observer -> observer.accept(policy));
    return policy;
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

  public KeyLabels labels() {
    return labels;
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

  @Override
  public void close() {
    timer.close();
    sweeper.close();
  }
}
