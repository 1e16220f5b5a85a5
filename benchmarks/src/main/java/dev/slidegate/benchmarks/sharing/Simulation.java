package dev.slidegate.benchmarks.sharing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Random arrivals through a gate to a pool of workers with a queue before it. */
final class Simulation {
  private static final long SECOND_NANOS = 1_000_000_000;

  /** A call's work varies around its mean, and so does its latency with no load. */
  private static final double SPREAD = 0.25;

  /**
   * A backend in one second.
   *
   * @param slowCalls the fraction that takes a hundred times as long
   * @param pauseMillis how long the JVM stands still at the start of this second
   */
  record Backend(int workers, double millis, double slowCalls, int pauseMillis) {
    Backend(int workers, double millis) {
      this(workers, millis, 0, 0);
    }

    double capacity() {
      return workers * 1000 / millis;
    }

    double unloadedP99Millis() {
      return millis * Math.exp(2.326 * SPREAD - SPREAD * SPREAD / 2);
    }
  }

  private record Call(long startNanos, Runnable end) {}

  private record Event(long nanos, Runnable action) {}

  final double[] sizes;
  long refused;

  private final Gate gate;
  private final int callsPerSecond;
  private final IntFunction<Backend> backends;
  private final List<List<Double>> millisBySecond;
  private final Random arrivals = new Random(1);
  private final Random work = new Random(2);
  private final Queue<Event> events = new PriorityQueue<>(Comparator.comparingLong(Event::nanos));
  private final Queue<Call> queued = new ArrayDeque<>();
  private long nowNanos;
  private int busy;

  /** Runs it, and closes the gate. */
  Simulation(Gate gate, int seconds, int callsPerSecond, IntFunction<Backend> backends) {
    this.gate = gate;
    this.callsPerSecond = callsPerSecond;
    this.backends = backends;
    this.sizes = new double[seconds];
    this.millisBySecond = Stream.<List<Double>>generate(ArrayList::new).limit(seconds).toList();
    for (int second = 0; second < seconds; second++) {
      int index = second;
      events.add(
          new Event(second * SECOND_NANOS + SECOND_NANOS / 2, () -> sizes[index] = gate.size()));
    }
    arriveAfter(0);
    try (gate) {
      for (Event next = events.remove();
          next.nanos < seconds * SECOND_NANOS;
          next = events.remove()) {
        nowNanos = Math.max(nowNanos, next.nanos);
        nowNanos =
            Math.max(
                nowNanos,
                second() * SECOND_NANOS + backends.apply(second()).pauseMillis * 1_000_000L);
        gate.advanceTo(nowNanos);
        next.action.run();
        startWork();
      }
    }
  }

  private int second() {
    return (int) (nowNanos / SECOND_NANOS);
  }

  private void arriveAfter(long nanos) {
    long next = nanos + (long) (arrivals.nextExponential() * SECOND_NANOS / callsPerSecond);
    events.add(
        new Event(
            next,
            () -> {
              gate.enter()
                  .ifPresentOrElse(end -> queued.add(new Call(nowNanos, end)), () -> refused++);
              arriveAfter(next);
            }));
  }

  private void startWork() {
    Backend backend = backends.apply(second());
    for (; busy < backend.workers && !queued.isEmpty(); busy++) {
      Call call = queued.remove();
      double millis =
          backend.millis
              * (work.nextDouble() < backend.slowCalls ? 100 : 1)
              * Math.exp(SPREAD * work.nextGaussian() - SPREAD * SPREAD / 2);
      events.add(
          new Event(
              nowNanos + (long) (millis * 1e6),
              () -> {
                busy--;
                millisBySecond.get(second()).add((nowNanos - call.startNanos) / 1e6);
                call.end.run();
              }));
    }
  }

  private double[] millis(int fromSecond, int toSecond) {
    return millisBySecond.subList(fromSecond, toSecond).stream()
        .flatMap(List::stream)
        .mapToDouble(each -> each)
        .sorted()
        .toArray();
  }

  /** As a fraction of the backend's capacity, or of what was asked if that is less. */
  double served(int fromSecond, int toSecond) {
    return millis(fromSecond, toSecond).length
        / (Math.min(callsPerSecond, backends.apply(fromSecond).capacity())
            * (toSecond - fromSecond));
  }

  /** As a multiple of the 99th percentile with no load. */
  double p99(int fromSecond, int toSecond) {
    double[] millis = millis(fromSecond, toSecond);
    return millis[(int) (0.99 * millis.length)] / backends.apply(fromSecond).unloadedP99Millis();
  }

  /**
   * The seconds after which every span of five serves 85% within three times the latency, or -1 for
   * never.
   */
  int secondsToFollow(int fromSecond, int toSecond) {
    int second = toSecond - 5;
    while (second >= fromSecond
        && served(second, second + 5) >= 0.85
        && p99(second, second + 5) <= 3) {
      second--;
    }
    return second == toSecond - 5 ? -1 : second + 1 - fromSecond;
  }

  double meanSize(int fromSecond, int toSecond) {
    return Arrays.stream(sizes, fromSecond, toSecond).average().orElseThrow();
  }
}
