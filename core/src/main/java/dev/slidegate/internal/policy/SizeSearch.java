package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Places;
import java.util.concurrent.TimeUnit;

/*
 * Finds how many calls a backend should have in flight: half as many again as it can work on at once.
 *
 * Comparing latency with its own past fails twice. Under lasting overload the past is slow too, so
 * the limit creeps up, and a mix of quick and slow calls looks like a queue. So this tries it out. A
 * trial halves the calls in flight, and again for as long as that costs no throughput. The latency
 * that is left has no queue in it, and times the best throughput it is what the backend works on at
 * once. The price is a moment of lower throughput for each trial.
 *
 * The size starts at its highest and returns there. Only two things start a trial: the places stay
 * full, or even the quickest calls have become slow. Neither a pause nor a slow call does that.
 */
final class SizeSearch {
  private static final double HEADROOM = 1.5;
  private static final double GROWTH = 1.25;

  /** A lone share fills only eight ninths of the places. */
  private static final double FULL = 0.85;

  /** A halving that keeps this much of the throughput has only shortened a queue. */
  private static final double KEPT_THROUGHPUT = 0.8;

  /**
   * Latency as a multiple of the unloaded: below the first that is out of date, and up to the
   * second there is no queue.
   */
  private static final double QUICKER = 0.75;

  private static final double NO_QUEUE = 1.2;
  private static final double LONG_QUEUE = 2;

  /**
   * While nothing changes, trials take at most this part of the time, and are at least so far
   * apart.
   */
  private static final int REST_PER_TRIAL = 30;

  private static final long MIN_REST_NANOS = TimeUnit.SECONDS.toNanos(30);

  private volatile Places places;
  private LatencySample sample;

  /** Calls that began under the size before, and are no samples. */
  private long earlierCalls;

  /** Zero until a trial has found it. */
  private double unloadedNanos;

  private long quickNanos = Long.MAX_VALUE;
  private int doubts;
  private long nextTrialNanos = Long.MIN_VALUE;
  private long trialStartNanos;

  /** The best of the present trial, or zero between trials. */
  private double bestThroughput;

  SizeSearch(Places bounds, long nowNanos) {
    this.places = bounds.sized(bounds.max());
    this.sample = new LatencySample(nowNanos);
  }

  Places places() {
    return places;
  }

  /** Takes a call that has ended, and the calls in flight with it. */
  synchronized void ended(long latencyNanos, boolean success, long inFlight, long nowNanos) {
    if (earlierCalls > 0) {
      if (--earlierCalls == 0) {
        sample = new LatencySample(nowNanos);
      }
      return;
    }
    sample.add(latencyNanos, success, inFlight, nowNanos);
    if (sample.isComplete()) {
      long size = bestThroughput > 0 ? inTrial(nowNanos) : betweenTrials(nowNanos);
      Places next = places.sized(size);
      earlierCalls = next.equals(places) ? 0 : inFlight + Math.min(inFlight, next.count());
      places = next;
      sample = new LatencySample(nowNanos);
    }
  }

  private long betweenTrials(long nowNanos) {
    quickNanos = Math.min(quickNanos, sample.quickNanos());
    boolean full = sample.mostInFlight() >= FULL * places.count();
    boolean allSlow = sample.quickestNanos() - quickNanos > sample.meanNanos() / 2;
    double slowdown = sample.meanNanos() / unloadedNanos;
    boolean noQueue = slowdown >= QUICKER && slowdown < NO_QUEUE;
    if (full ? noQueue : !allSlow) {
      doubts = 0;
      nextTrialNanos = nowNanos;
      return (long) Math.ceil(GROWTH * places.count());
    }
    boolean asFound =
        full && slowdown >= NO_QUEUE && slowdown <= LONG_QUEUE && nowNanos < nextTrialNanos;
    doubts = asFound ? 0 : doubts + 1;
    if (doubts < (full ? 2 : 3)) {
      return places.count();
    }
    doubts = 0;
    trialStartNanos = nowNanos;
    return sample.mostInFlight() > places.min()
        ? halved()
        : found((double) sample.mostInFlight(), nowNanos);
  }

  private long inTrial(long nowNanos) {
    double kept = sample.throughput() / bestThroughput;
    if (kept < KEPT_THROUGHPUT) {
      return found(bestThroughput * sample.meanNanos(), nowNanos);
    }
    if (places.count() > places.min()) {
      return halved();
    }
    // There is a queue even at the lowest size, which therefore stays.
    long above = found((double) places.min(), nowNanos);
    unloadedNanos *= (double) places.min() / above;
    return places.min();
  }

  private long halved() {
    bestThroughput = Math.max(bestThroughput, sample.throughput());
    // Where even the quickest calls are many times too slow, several halvings are made at once.
    long divisor = Math.max(2, Math.min(8, sample.quickestNanos() / Math.max(1, quickNanos) / 2));
    return Math.min(places.count(), sample.mostInFlight()) / divisor;
  }

  private long found(double atOnce, long nowNanos) {
    bestThroughput = 0;
    unloadedNanos = sample.meanNanos();
    quickNanos = sample.quickNanos();
    nextTrialNanos =
        nowNanos + Math.max(MIN_REST_NANOS, REST_PER_TRIAL * (nowNanos - trialStartNanos));
    return (long) Math.ceil(HEADROOM * atOnce);
  }
}
