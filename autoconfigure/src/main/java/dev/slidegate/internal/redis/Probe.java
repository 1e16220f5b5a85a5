package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Finds out whether a link can serve decisions, by making one with each algorithm. A ping would
 * pass on a server that is full, read-only or forbids a command; this also loads the scripts.
 */
final class Probe {
  private static final long MIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** No policy can have this name. */
  private static final String POLICY = "";

  private final String prefix;
  private final long timeoutNanos;
  private final long patienceNanos;

  Probe(String prefix, long timeoutNanos) {
    this.prefix = prefix;
    this.timeoutNanos = timeoutNanos;
    this.patienceNanos = Math.max(timeoutNanos, MIN_PATIENCE_NANOS);
  }

  /**
   * Throws if a call is overdue. One that waits for a dead master blocks its lane, even after the
   * client has found the new master and every other call succeeds.
   */
  void checkProgress(Batcher batcher) throws TimeoutException {
    if (batcher.hasCallOlderThan(patienceNanos)) {
      throw new TimeoutException("No answer within " + patienceNanos / 1_000_000 + " ms");
    }
  }

  /** Throws unless the node that holds this digest writes, and at least once within the timeout. */
  void check(Batcher batcher, String digest) throws ExecutionException, TimeoutException {
    long quickestNanos = Long.MAX_VALUE;
    for (Algorithm algorithm : Algorithm.values()) {
      String name = new KeyNames(prefix, POLICY, algorithm).name(digest);
      Request.Target target = new Request.Target(Script.of(algorithm), digest, name);
      Limit ample = AlgorithmSettings.of(algorithm).limit(POLICY, "100000/1ms");
      Request request = Request.take(target, ample, Request.SERVER_CLOCK, 1, 0);
      batcher.submit(request);
      request.await(patienceNanos);
      quickestNanos = Math.min(quickestNanos, System.nanoTime() - request.createdNanos);
    }
    if (quickestNanos > timeoutNanos) {
      throw new TimeoutException(
          "A round trip takes "
              + quickestNanos / 1_000_000
              + " ms, longer than slidegate.redis.timeout");
    }
  }
}
