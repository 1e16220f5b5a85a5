package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Admitter;
import dev.slidegate.internal.admission.Await;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import dev.slidegate.internal.waiting.RequestThreads;
import dev.slidegate.internal.waiting.WaitSettings;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A registry on a manual clock, without Spring. */
public final class Rig implements AutoCloseable {
  private static final AtomicInteger NAMES = new AtomicInteger();

  public final ManualTimeSource time;
  public final Registry registry;
  public final Queue<Object> events = new ConcurrentLinkedQueue<>();
  private final StoreKind store;

  public Rig() {
    this(new ManualTimeSource());
  }

  public Rig(ManualTimeSource time) {
    this(time, StoreKind.MEMORY, Fleets.NONE);
  }

  /** On a shared store that follows the rig's clock. */
  public Rig(ManualTimeSource time, Connection connection) {
    this(
        time,
        connection.backend().kind(),
        (kind, policy, clock) -> Fleet.join(connection, new StoreClock(time, time), time));
  }

  public Rig(ManualTimeSource time, StoreKind store, Fleets fleets) {
    this.time = time;
    this.store = store;
    this.registry = registry(time, fleets, events::add, MemoryBudget.defaultBytes());
  }

  public static Registry registry(TimeSource time, Fleets fleets, long maxMemory) {
    return registry(time, fleets, event -> {}, maxMemory);
  }

  public static Registry registry(
      TimeSource time, Fleets fleets, Consumer<Object> events, long maxMemory) {
    return registry(DataDirectory.none(time), fleets, events, maxMemory);
  }

  public static Registry registry(
      DataDirectory directory, Fleets fleets, Consumer<Object> events, long maxMemory) {
    return new Registry(
        new Policies(
            directory,
            fleets,
            events,
            new MemoryBudget(maxMemory),
            new RequestThreads(100, Integer.MAX_VALUE),
            true),
        new Continuations(() -> null, UnaryOperator.identity()),
        () -> Caller.CODE);
  }

  public Limiter limiter(Algorithm algorithm, String limit) {
    return limiter(AlgorithmSettings.of(algorithm), limit, WaitSettings.DEFAULT);
  }

  public Limiter waiting(Algorithm algorithm, String limit, String maxWait) {
    return limiter(
        AlgorithmSettings.of(algorithm),
        limit,
        new WaitSettings(Durations.parseNanos(maxWait), 1_000_000, 50));
  }

  public Limiter limiter(AlgorithmSettings counting, String limit, WaitSettings waiting) {
    return limiter(counting, limit, Map.of(), waiting, PerKeySettings.DEFAULT);
  }

  public Limiter limiter(
      AlgorithmSettings counting, String limit, Map<String, String> tiers, PerKeySettings perKey) {
    return limiter(counting, limit, tiers, WaitSettings.DEFAULT, perKey);
  }

  /** Each policy gets a name of its own, so tests can share a store. */
  private Limiter limiter(
      AlgorithmSettings counting,
      String limit,
      Map<String, String> tiers,
      WaitSettings waiting,
      PerKeySettings perKey) {
    String name = "policy-" + NAMES.incrementAndGet();
    Map<String, Limit> byTier = new HashMap<>();
    tiers.forEach((tier, text) -> byTier.put(tier, counting.limit(name, text)));
    Storage storage = new Storage(store, 1_000_000, OnStoreFailure.LOCAL, 0);
    return registry.add(
        new PolicySettings(
            name,
            counting,
            counting.limit(name, limit),
            new Tiers(byTier),
            Mode.ENFORCE,
            waiting,
            storage,
            perKey),
        unused -> new PlainKeys());
  }

  /** Stands in for what a policy's expressions would say about the key "k". */
  public static void choose(Limiter limiter, LimitChoice choice) {
    ((PlainKeys) limiter.keys()).choices.put("k", choice);
  }

  public void advance(String span) {
    advanceNanos(Durations.parseNanos(span));
  }

  public void advanceNanos(long nanos) {
    time.advance(Duration.ofNanos(nanos));
  }

  /** Decides one call under several policies, with the key "k". Its permits can be given back. */
  public Admission charge(long cost, Limiter... limiters) {
    return admit(charges(cost, limiters));
  }

  public Admission admit(List<Charge> charges) {
    return Admitter.join(registry.admitter().admit(charges, Await.BLOCKING, null));
  }

  public static List<Charge> charges(long cost, Limiter... limiters) {
    return Arrays.stream(limiters)
        .map(
            limiter ->
                Charge.of(limiter.policy(), "k", false, LimitChoice.NONE, cost)
                    .until(CallKind.OPEN, null))
        .toList();
  }

  /** How many of so many calls with the key "k" pass. */
  public static long admitted(RateLimiter limiter, int calls) {
    return IntStream.range(0, calls).filter(unused -> limiter.tryAcquire("k").allowed()).count();
  }

  public static void changeLimit(Limiter limiter, String limit) {
    Policy policy = limiter.policy();
    Limit parsed = policy.settings().algorithm().limit(policy.name(), limit);
    policy.live().changeInstance(change -> change.withLimit(parsed));
  }

  /** The local table keeps the laws too, and would hide a store that fails. */
  public void assertNoFailures() {
    assertThat(registry.catalogue().all())
        .allSatisfy(
            policy -> {
              assertThat(policy.counts().fallbacks()).isZero();
              assertThat(policy.counts().storeCalls(StoreCounts.StoreCall.ERROR).count()).isZero();
            });
  }

  @Override
  public void close() {
    registry.close();
  }
}
