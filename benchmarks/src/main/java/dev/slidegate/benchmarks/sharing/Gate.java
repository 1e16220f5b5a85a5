package dev.slidegate.benchmarks.sharing;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.slidegate.Permit;
import dev.slidegate.internal.limit.Algorithm;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** A limit on calls in flight, on a manual clock. */
interface Gate extends AutoCloseable {
  /** Gives what ends the call, or nothing for a refusal. */
  Optional<Runnable> enter();

  long size();

  void advanceTo(long nanos);

  @Override
  default void close() {}

  static Gate slidegate(String limit) {
    Instances engine = new Instances(0, Algorithm.SLIDING_WINDOW, limit, Duration.ZERO);
    return new Gate() {
      @Override
      public Optional<Runnable> enter() {
        Permit permit = engine.of(0).tryReserve(Instances.KEY, 1);
        return permit.decision().allowed() ? Optional.of(permit::close) : Optional.empty();
      }

      @Override
      public long size() {
        return engine.of(0).peek(Instances.KEY).limit();
      }

      @Override
      public void advanceTo(long nanos) {
        engine.advanceTo(nanos);
      }

      @Override
      public void close() {
        engine.close();
      }
    };
  }

  static Gate netflix(Limit limit) {
    AtomicLong clock = new AtomicLong();
    Limiter<Object> limiter = SimpleLimiter.newBuilder().limit(limit).nanoClock(clock::get).build();
    return new Gate() {
      @Override
      public Optional<Runnable> enter() {
        return limiter.acquire(Instances.KEY).map(listener -> listener::onSuccess);
      }

      @Override
      public long size() {
        return limit.getLimit();
      }

      @Override
      public void advanceTo(long nanos) {
        clock.set(nanos);
      }
    };
  }
}
