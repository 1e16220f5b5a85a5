package dev.slidegate.internal.redis;

import dev.slidegate.support.App;
import dev.slidegate.support.Race;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/** Keeps sending requests to an application, and notes the statuses and the slowest answer. */
final class Traffic implements AutoCloseable {
  private static final int THREADS = 4;

  final Set<Integer> statuses = ConcurrentHashMap.newKeySet();
  private final LongAccumulator slowestNanos = new LongAccumulator(Math::max, 0);
  private final LongAdder answered = new LongAdder();
  private final CompletableFuture<Long> run;
  private volatile boolean stopped;

  Traffic(App app, String path) {
    run =
        CompletableFuture.supplyAsync(
            () -> Race.sum(THREADS, thread -> send(app, path)), task -> new Thread(task).start());
  }

  private long send(App app, String path) {
    while (!stopped) {
      long startNanos = System.nanoTime();
      statuses.add(app.status(path));
      slowestNanos.accumulate(System.nanoTime() - startNanos);
      answered.increment();
    }
    return 0;
  }

  void awaitMore() {
    long target = answered.sum() + 50;
    RedisServer.soon().until(() -> answered.sum() > target);
  }

  Duration slowest() {
    return Duration.ofNanos(slowestNanos.get());
  }

  @Override
  public void close() {
    stopped = true;
    run.join();
  }
}
