package dev.slidegate.internal.registry;

import dev.slidegate.TimeSource;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.internal.window.Store;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The window registry: it owns every policy, and the threads that serve them. */
public final class Registry implements WindowRegistry, AutoCloseable {
  private final TimeSource time;
  private final RemoteStores remoteStores;
  private final boolean enabled;
  private final Usher usher;
  private final Housekeeper housekeeper = new Housekeeper();
  private final KeyLabels labels = new KeyLabels();

  /** Each policy is here under its name as written and under the canonical form of it. */
  private final Map<String, Limiter> byName = new ConcurrentHashMap<>();

  private final List<Policy> policies = new CopyOnWriteArrayList<>();
  private final List<Consumer<Policy>> observers = new ArrayList<>();

  /** When not enabled, every policy is off and kept in memory, whatever it says itself. */
  public Registry(TimeSource time, RemoteStores remoteStores, boolean enabled) {
    this.time = Clocks.monotonic(time);
    this.remoteStores = remoteStores;
    this.enabled = enabled;
    this.usher = new Usher(this.time);
  }

  public synchronized Limiter add(PolicySpec spec, SuppliedKeys keys) {
    if (find(spec.name()) != null) {
      throw new IllegalStateException("There already is a policy " + spec.name());
    }
    Counts counts = new Counts();
    MemoryStore local = new MemoryStore(spec.name(), spec.storage().maxKeys(), time);
    boolean remote = enabled && spec.storage().kind() == StoreKind.REDIS;
    Store store = remote ? remoteStores.create(spec, local, counts) : local;
    Policy policy =
        new Policy(
            spec, store, counts, new MostRefused(time, labels), new Lines(spec.patience(), usher));
    if (!enabled) {
      policy.change(spec.limit(), Mode.OFF);
    }
    Limiter limiter = new Limiter(policy, keys, usher);
    byName.put(spec.name(), limiter);
    byName.put(Names.canonical(spec.name()), limiter);
    policies.add(policy);
    housekeeper.keep(policy);
    observers.forEach(observer -> observer.accept(policy));
    return limiter;
  }

  /** Shows an observer every policy: those there are now, and those that are added later. */
  public synchronized void observe(Consumer<Policy> observer) {
    observers.add(observer);
    policies.forEach(observer);
  }

  public @Nullable Limiter find(String name) {
    Limiter asWritten = byName.get(name);
    return asWritten != null ? asWritten : byName.get(Names.canonical(name));
  }

  @Override
  public Limiter limiter(String policy) {
    Limiter limiter = find(policy);
    if (limiter == null) {
      throw new SettingException(
          "There is no policy " + SettingException.quote(policy),
          Names.suggest(policy, policies.stream().map(Policy::name).toList()));
    }
    return limiter;
  }

  public List<Policy> policies() {
    return Collections.unmodifiableList(policies);
  }

  public Usher usher() {
    return usher;
  }

  public KeyLabels labels() {
    return labels;
  }

  public boolean isEnabled() {
    return enabled;
  }

  @Override
  public void resetAll() {
    // Those in memory go first, since a remote store can throw.
    policies.stream()
        .sorted(Comparator.comparing(policy -> policy.store().isRemote()))
        .forEach(Policy::resetAll);
  }

  /** Fails every waiting caller, and every later one who would have to wait. Others still pass. */
  public void dismissWaiters() {
    usher.dismissAll(policies);
  }

  @Override
  public void close() {
    dismissWaiters();
    usher.stopThreads();
    housekeeper.close();
  }
}
