package dev.slidegate.support;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.TimeSource;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Charge;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.PolicySettings.Storage;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.RemoteStores;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import dev.slidegate.internal.waiting.RequestThreads;
import dev.slidegate.internal.waiting.WaitSettings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A registry on a manual clock, without Spring. */
public final class Rig implements AutoCloseable {
  private static final AtomicInteger NAMES = new AtomicInteger();

  public final ManualTimeSource time;
  public final Registry registry;
  private final StoreKind store;

  public Rig() {
    this(new ManualTimeSource());
  }

  public Rig(ManualTimeSource time) {
    this(time, StoreKind.MEMORY, (limit, onFailure, local, counts) -> local);
  }

  public Rig(ManualTimeSource time, StoreKind store, RemoteStores remote) {
    this.time = time;
    this.store = store;
    this.registry = registry(time, remote, MemoryBudget.defaultBytes());
  }

  public static Registry registry(TimeSource time, RemoteStores remote, long maxMemory) {
    return new Registry(
        new Policies(
            time,
            remote,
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
        new WaitSettings(Durations.parseNanos(maxWait), 1_000_000, 50, false));
  }

  /** Each policy gets a name of its own, so tests can share a store. */
  public Limiter limiter(AlgorithmSettings counting, String limit, WaitSettings waiting) {
    String name = "policy-" + NAMES.incrementAndGet();
    Storage storage = new Storage(store, 1_000_000, OnStoreFailure.LOCAL);
    PolicySettings spec =
        new PolicySettings(
            name,
            counting,
            counting.limit(name, limit),
            Tiers.NONE,
            Mode.ENFORCE,
            waiting,
            storage);
    return registry.add(spec, new PlainKeys());
  }

  public void advance(String span) {
    advanceNanos(Durations.parseNanos(span));
  }

  public void advanceNanos(long nanos) {
    time.advance(Duration.ofNanos(nanos));
  }

  /** Decides one call under several policies, with the key "k". Its permits can be given back. */
  public Admission charge(long cost, Limiter... limiters) {
    return registry.admitter().admit(charges(cost, limiters));
  }

  public static List<Charge> charges(long cost, Limiter... limiters) {
    return Arrays.stream(limiters)
        .map(
            limiter ->
                Charge.of(limiter.policy(), "k", false, null, cost).until(CallKind.OPEN, null))
        .toList();
  }

  /** How many of so many calls with the key "k" pass. */
  public static long admitted(RateLimiter limiter, int calls) {
    return IntStream.range(0, calls).filter(unused -> limiter.tryAcquire("k").allowed()).count();
  }

  public static void changeLimit(Limiter limiter, String limit) {
    Policy policy = limiter.policy();
    policy.change(now -> now.with(now.algorithm().limit(policy.name(), limit), now.mode()));
  }

  @Override
  public void close() {
    registry.close();
  }
}
