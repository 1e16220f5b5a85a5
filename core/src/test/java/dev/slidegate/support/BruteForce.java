package dev.slidegate.support;

import dev.slidegate.internal.limit.Algorithm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One rate of one key, worked out from every call since the last reset. */
final class BruteForce {
  private final Algorithm algorithm;
  private final long count;
  private final long windowNanos;
  private final List<Call> calls = new ArrayList<>();

  /** Its cost may be lowered afterwards. */
  static final class Call {
    final long nanos;
    long cost;

    Call(long nanos, long cost) {
      this.nanos = nanos;
      this.cost = cost;
    }
  }

  BruteForce(Algorithm algorithm, long count, Duration window) {
    this.algorithm = algorithm;
    this.count = count;
    this.windowNanos = window.toNanos();
  }

  Call add(long cost, long nowNanos) {
    Call call = new Call(nowNanos, cost);
    calls.add(call);
    return call;
  }

  void reset() {
    calls.clear();
  }

  boolean hasRoom(long cost, long nowNanos) {
    return algorithm == Algorithm.LEAKY_BUCKET
        ? used(nowNanos) == 0
        : used(nowNanos) + cost <= count;
  }

  long used(long nowNanos) {
    if (algorithm.isBucket()) {
      long level = 0; // In units of 1/windowNanos.
      long atNanos = calls.isEmpty() ? nowNanos : calls.get(0).nanos;
      for (Call call : calls) {
        level = Math.max(0, level - (call.nanos - atNanos) * count) + call.cost * windowNanos;
        atNanos = call.nanos;
      }
      return (Math.max(0, level - (nowNanos - atNanos) * count) + windowNanos - 1) / windowNanos;
    }
    long fromNanos =
        algorithm == Algorithm.FIXED_WINDOW
            ? nowNanos - nowNanos % windowNanos
            : nowNanos - windowNanos + 1;
    return calls.stream()
        .filter(call -> call.nanos >= fromNanos)
        .mapToLong(call -> call.cost)
        .sum();
  }
}
