package dev.slidegate.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Runs work on many threads that start together. */
public final class Race {
  private Race() {}

  /** Returns the sum of what the threads return. Each is given its number. */
  public static long sum(int threads, IntToLongFunction work) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    Phaser start = new Phaser(threads);
    try {
      return IntStream.range(0, threads)
          .mapToObj(
              thread ->
                  CompletableFuture.supplyAsync(
                      () -> {
                        start.arriveAndAwaitAdvance();
                        return work.applyAsLong(thread);
                      },
                      pool))
          .toList()
          .stream()
          .mapToLong(CompletableFuture::join)
          .sum();
    } finally {
      pool.shutdownNow();
    }
  }
}
