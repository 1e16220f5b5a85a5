package dev.slidegate.internal.client;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The answered attempts of one request that still hold a place. Code that sends a request again,
 * throws, or answers in the host's stead often leaves the response open, and nobody else can close
 * it.
 */
final class Attempts {
  private final Queue<Runnable> ends = new ConcurrentLinkedQueue<>();

  /** Takes what ends an attempt's call. Running that twice must do no harm. */
  void add(Runnable end) {
    ends.add(end);
  }

  boolean isEmpty() {
    return ends.isEmpty();
  }

  /** Moves them to a new owner, so that ending these no longer ends them. */
  Attempts handOver() {
    Attempts owner = new Attempts();
    for (Runnable end = ends.poll(); end != null; end = ends.poll()) {
      owner.add(end);
    }
    return owner;
  }

  void end() {
    for (Runnable end = ends.poll(); end != null; end = ends.poll()) {
      end.run();
    }
  }
}
