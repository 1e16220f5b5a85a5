package dev.slidegate.sample;

import dev.slidegate.Permit;
import dev.slidegate.WindowRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/**
 * Plays a crowd of customers and a few pests, so that the dashboard has something to show. It asks
 * the real limiters directly: over HTTP, all of them would share your address and your limit.
 */
@Component
class Crowd implements AutoCloseable {
  private static final int TICKS_PER_SECOND = 10;
  private static final int TICKS = 5 * 60 * TICKS_PER_SECOND;

  private final WindowRegistry limits;
  private final AtomicInteger queries = new AtomicInteger();
  private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1);

  Crowd(WindowRegistry limits) {
    this.limits = limits;
  }

  /** Keeps the crowd coming for five minutes from now. */
  synchronized void arrive() {
    thread.getQueue().clear();
    for (int tick = 0; tick < TICKS; tick++) {
      double seconds = (double) tick / TICKS_PER_SECOND;
      var unused =
          thread.schedule(() -> act(seconds), (long) (seconds * 1000), TimeUnit.MILLISECONDS);
    }
  }

  private void act(double seconds) {
    double tide = 1 + Math.sin(seconds / 5) / 2;
    boolean raid = seconds % 30 < 12;

    perSecond(40 * tide, () -> browse("198.51.100." + regularsFirst(200)));
    perSecond(raid ? 45 : 2, () -> browse("203.0.113.7"));
    perSecond(12, () -> browse("203.0.113.80"));
    perSecond(6, () -> browse("2001:db8:5::1"));

    perSecond(8 * tide, () -> call("search", "demo-customer-key-" + (1000 + regularsFirst(30))));
    perSecond(raid ? 4 : 25, () -> call("search", "demo-greedy-key-4242"));
    perSecond(20 * tide, () -> call("search", "demo-pro-key"));

    perSecond(raid ? 3 : 0, () -> call("json-login", "admin"));
    perSecond(raid ? 5 : 0.5, this::fetchCover);

    perSecond(raid ? 400 : 20, () -> index("megacorp", 1));
    perSecond(20 * tide, () -> index("acme", 1));
    perSecond(seconds % 60 < 30 ? 10 : 200, () -> index("globex", 3));
    perSecond(200, () -> query(seconds % 60 < 30 ? 40 : 10));
  }

  private void index(String tenant, int weight) {
    var unused = limits.limiter("indexing").share(tenant, weight).tryAcquire("global");
  }

  /** A query takes 100 ms, and longer while the database has more of them than workers. */
  private void query(int workers) {
    Permit permit = limits.limiter("database").tryReserve("global", 1);
    if (permit.decision().allowed()) {
      long millis = 100L * Math.max(workers, queries.incrementAndGet()) / workers;
      CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                queries.decrementAndGet();
                permit.close();
              });
    }
  }

  private void browse(String address) {
    if (limits.limiter("api").tryAcquire(address).allowed()) {
      call("search-trial", address);
    }
  }

  private void call(String policy, String key) {
    var unused = limits.limiter(policy).tryAcquire(key);
  }

  private void fetchCover() {
    var unused = limits.limiter("covers").acquireAsync("covers.example");
  }

  private static void perSecond(double rate, Runnable call) {
    int calls = (int) (rate / TICKS_PER_SECOND + ThreadLocalRandom.current().nextDouble());
    for (int i = 0; i < calls; i++) {
      call.run();
    }
  }

  /** Picks one of so many customers, the first of them far more often than the last. */
  private static int regularsFirst(int customers) {
    return 1 + (int) (customers * Math.pow(ThreadLocalRandom.current().nextDouble(), 1.3));
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
