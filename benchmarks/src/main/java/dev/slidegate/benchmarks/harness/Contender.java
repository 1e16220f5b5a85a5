package dev.slidegate.benchmarks.harness;

import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.slidegate.RateLimiter;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.internal.AtomicRateLimiter;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** The in-memory limiters, each keyed and set up with its defaults. */
public enum Contender {
  SLIDEGATE {
    @Override
    public Predicate<String> limiter(int count, Duration window, Holder holder) {
      RateLimiter limiter =
          new Slidegate(null, "limit=" + count + "/" + window, "slidegate.max-memory=3GB").limiter;
      return key -> limiter.tryAcquire(key).allowed();
    }
  },
  GUAVA {
    @Override
    public Predicate<String> limiter(int count, Duration window, Holder holder) {
      double perSecond = (double) count / window.toSeconds();
      var limiters =
          holder.of(key -> com.google.common.util.concurrent.RateLimiter.create(perSecond));
      return key -> limiters.apply(key).tryAcquire();
    }
  },
  BUCKET4J {
    @Override
    public Predicate<String> limiter(int count, Duration window, Holder holder) {
      Bandwidth limit = Bandwidth.builder().capacity(count).refillGreedy(count, window).build();
      var buckets = holder.of(key -> Bucket.builder().addLimit(limit).build());
      return key -> buckets.apply(key).tryConsume(1);
    }
  },
  RESILIENCE4J {
    @Override
    public Predicate<String> limiter(int count, Duration window, Holder holder) {
      RateLimiterConfig config =
          RateLimiterConfig.custom()
              .limitForPeriod(count)
              .limitRefreshPeriod(window)
              .timeoutDuration(Duration.ZERO)
              .build();
      var limiters = holder.of(key -> new AtomicRateLimiter(key, config));
      return key -> limiters.apply(key).acquirePermission();
    }
  },
  /** A key is a resource with a rule, and only the first key has one here. */
  SENTINEL {
    @Override
    public Predicate<String> limiter(int count, Duration window, Holder holder) {
      System.setProperty("csp.sentinel.log.dir", "benchmarks/target/sentinel");
      PrintStream table = System.out;
      System.setOut(System.err); // It greets as it loads.
      FlowRuleManager.loadRules(
          List.of(new FlowRule(Keys.address(0)).setCount((double) count / window.toSeconds())));
      System.setOut(table);
      return key -> {
        try {
          SphU.entry(key).exit();
          return true;
        } catch (BlockException refused) {
          return false;
        }
      };
    }
  };

  /** What a peer's limiters stand in. Slidegate has a table of its own, which forgets idle keys. */
  public enum Holder {
    MAP,
    CAFFEINE;

    <T> Function<String, T> of(Function<String, T> create) {
      if (this == MAP) {
        return inMap(create);
      }
      LoadingCache<String, T> cache =
          Caffeine.newBuilder().expireAfterAccess(Duration.ofHours(1)).build(create::apply);
      return cache::get;
    }
  }

  public Predicate<String> limiter(int count, Duration window) {
    return limiter(count, window, Holder.MAP);
  }

  /** A function that says whether a call with a key passes. */
  public abstract Predicate<String> limiter(int count, Duration window, Holder holder);

  /** Asks with get first, since computeIfAbsent can lock even on a hit. */
  public static <T> Function<String, T> inMap(Function<String, T> create) {
    ConcurrentHashMap<String, T> map = new ConcurrentHashMap<>();
    return key -> {
      T known = map.get(key);
      return known != null ? known : map.computeIfAbsent(key, create);
    };
  }
}
