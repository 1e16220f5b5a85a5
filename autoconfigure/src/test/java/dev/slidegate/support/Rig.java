package dev.slidegate.support;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.internal.registry.Charge;
import dev.slidegate.internal.registry.Limiter;
import dev.slidegate.internal.registry.Mode;
import dev.slidegate.internal.registry.OnStoreFailure;
import dev.slidegate.internal.registry.Outcome;
import dev.slidegate.internal.registry.Policy;
import dev.slidegate.internal.registry.PolicySpec;
import dev.slidegate.internal.registry.PolicySpec.Patience;
import dev.slidegate.internal.registry.PolicySpec.Storage;
import dev.slidegate.internal.registry.Registry;
import dev.slidegate.internal.registry.RemoteStores;
import dev.slidegate.internal.registry.StoreKind;
import dev.slidegate.internal.window.Algorithm;
import dev.slidegate.internal.window.Shape;
import dev.slidegate.internal.window.Spans;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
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
    this(time, StoreKind.MEMORY, (policy, local, counts) -> local);
  }

  public Rig(ManualTimeSource time, StoreKind store, RemoteStores remote) {
    this.time = time;
    this.store = store;
    this.registry = new Registry(time, remote, true);
  }

  public Limiter limiter(Algorithm algorithm, String limit) {
    return limiter(Shape.of(algorithm), limit, Patience.DEFAULT);
  }

  public Limiter waiting(Algorithm algorithm, String limit, String maxWait) {
    return limiter(
        Shape.of(algorithm), limit, new Patience(Spans.parseNanos(maxWait), 1_000_000, 50));
  }

  /** Each policy gets a name of its own, so tests can share a store. */
  public Limiter limiter(Shape shape, String limit, Patience patience) {
    String name = "policy-" + NAMES.incrementAndGet();
    Storage storage = new Storage(store, 1_000_000, OnStoreFailure.LOCAL);
    PolicySpec spec =
        new PolicySpec(
            name, shape, shape.limit(name, limit), Map.of(), Mode.ENFORCE, patience, storage);
    return registry.add(spec, new PlainKeys());
  }

  public void advance(String span) {
    advanceNanos(Spans.parseNanos(span));
  }

  public void advanceNanos(long nanos) {
    time.advance(Duration.ofNanos(nanos));
  }

  /** Decides one call under several policies, with the key "k". Its permits can be given back. */
  public Outcome charge(long cost, Limiter... limiters) {
    return registry.usher().acquire(charges(cost, limiters));
  }

  public static List<Charge> charges(long cost, Limiter... limiters) {
    return Arrays.stream(limiters)
        .map(limiter -> new Charge(limiter.policy(), "k", false, null, cost))
        .toList();
  }

  /** How many of so many calls with the key "k" pass. */
  public static long admitted(RateLimiter limiter, int calls) {
    return IntStream.range(0, calls).filter(unused -> limiter.tryAcquire("k").allowed()).count();
  }

  public static void changeLimit(Limiter limiter, String limit) {
    Policy policy = limiter.policy();
    policy.change(policy.spec().shape().limit(policy.name(), limit), policy.mode());
  }

  @Override
  public void close() {
    registry.close();
  }
}
