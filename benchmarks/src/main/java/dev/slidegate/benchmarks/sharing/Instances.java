package dev.slidegate.benchmarks.sharing;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimiter;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.admission.SuppliedKeys;
import dev.slidegate.internal.budget.MemoryBudget;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.fleet.Fleet;
import dev.slidegate.internal.fleet.Fleets;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Mode;
import dev.slidegate.internal.policy.PerKeySettings;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.policy.Tiers;
import dev.slidegate.internal.redis.RedisBackend;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.table.LocalState;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import dev.slidegate.internal.waiting.RequestThreads;
import dev.slidegate.internal.waiting.WaitSettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The engine on a manual clock: one instance in memory, or three that share a Redis. */
final class Instances implements AutoCloseable {
  static final String KEY = "global";

  final ManualTimeSource time = new ManualTimeSource();
  private final List<Limiter> limiters = new ArrayList<>();
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /** Every key is counted as it is given, under the one limit. */
  private static final class Plain implements SuppliedKeys {
    @Override
    public String counted(String key) {
      return key;
    }

    @Override
    public List<String> countedAnywhere(String key) {
      return List.of(key);
    }

    @Override
    public boolean areSecret() {
      return false;
    }

    @Override
    public boolean shareOneLimit() {
      return true;
    }

    @Override
    public LimitChoice choose(String countedKey, Asker asker) {
      return LimitChoice.NONE;
    }
  }

  /** Takes a port of 0 for memory. */
  Instances(int redisPort, Algorithm algorithm, String limit, Duration maxWait) {
    AlgorithmSettings counting = AlgorithmSettings.of(algorithm);
    String name = "p" + System.nanoTime();
    PolicySettings settings =
        new PolicySettings(
            name,
            counting,
            counting.limit(name, limit),
            Tiers.NONE,
            Mode.ENFORCE,
            new WaitSettings(maxWait.toNanos(), 1000, 0),
            Storage.of(redisPort == 0 ? StoreKind.MEMORY : StoreKind.REDIS),
            PerKeySettings.DEFAULT);
    for (int each = 0; each < (redisPort == 0 ? 1 : 3); each++) {
      Registry registry =
          new Registry(
              new Policies(
                  DataDirectory.none(time),
                  redisPort == 0 ? Fleets.NONE : redis(redisPort),
                  event -> {},
                  new MemoryBudget(MemoryBudget.defaultBytes()),
                  new RequestThreads(0, 0),
                  true),
              new Continuations(() -> Runnable::run, UnaryOperator.identity()),
              () -> Caller.CODE);
      closers.push(registry::close);
      limiters.add(registry.add(settings, policy -> new Plain()));
    }
  }

  private Fleets redis(int port) {
    LettuceConnectionFactory factory = new LettuceConnectionFactory("127.0.0.1", port);
    factory.start();
    closers.push(factory::destroy);
    Connection connection =
        new Connection(
            new RedisBackend(factory, "benchmark", Backend.LEASE), Duration.ofSeconds(30));
    closers.push(connection::close);
    return (kind, policy, clock) ->
        new Fleet(connection, new StoreClock(time, time), new LocalState(time));
  }

  /** The instance that a tenant is tied to. */
  Limiter of(int tenant) {
    return limiters.get(tenant % limiters.size());
  }

  RateLimiter share(int tenant, int weight) {
    return of(tenant).share("tenant " + tenant, weight);
  }

  void advanceTo(long nanos) {
    time.advance(Duration.ofNanos(nanos - time.nanos()));
  }

  /**
   * Returns once no call is on its way to Redis, since a round trip takes no time on this clock.
   */
  void settle() {
    long before;
    do {
      before = storeCalls();
      limiters.forEach(limiter -> limiter.usage(KEY));
      limiters.forEach(limiter -> limiter.usage(KEY));
    } while (storeCalls() > before + 2L * limiters.size());
  }

  private long storeCalls() {
    return limiters.stream()
        .mapToLong(
            limiter -> limiter.policy().counts().storeCalls(StoreCounts.StoreCall.SUCCESS).count())
        .sum();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
    if (limiters.stream().anyMatch(limiter -> limiter.policy().counts().fallbacks() > 0)) {
      throw new IllegalStateException("Redis did not make every decision");
    }
  }
}
