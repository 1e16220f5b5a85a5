package dev.slidegate.benchmarks.harness;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Threads that each repeat a call, without a pause, for the length of a round. */
public final class Callers implements AutoCloseable {
  private final int count;
  private final Duration round;
  private final ExecutorService threads;

  public Callers(int count, Duration round) {
    this.count = count;
    this.round = round;
    this.threads = Executors.newFixedThreadPool(count);
  }

  /** Runs one round, and throws if a call did. */
  public double perSecond(Runnable call) {
    AtomicBoolean over = new AtomicBoolean();
    LongAdder calls = new LongAdder();
    Runnable caller =
        () -> {
          long own = 0;
          for (; !over.get(); own++) {
            call.run();
          }
          calls.add(own);
        };
    long startNanos = System.nanoTime();
    List<CompletableFuture<Void>> running =
        Stream.generate(() -> CompletableFuture.runAsync(caller, threads)).limit(count).toList();
    try {
      Thread.sleep(round.toMillis());
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    } finally {
      over.set(true);
    }
    running.forEach(CompletableFuture::join);
    return calls.sum() * 1e9 / (System.nanoTime() - startNanos);
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
