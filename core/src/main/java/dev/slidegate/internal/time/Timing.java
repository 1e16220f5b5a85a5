package dev.slidegate.internal.time;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/** Durations of one kind: their number and sum, and each one for whoever listens. */
public final class Timing {
  private final LongAdder count = new LongAdder();
  private final LongAdder totalMicros = new LongAdder();
  private final List<LongConsumer> listeners = new CopyOnWriteArrayList<>();

  public void record(long nanos) {
    count.increment();
    totalMicros.add(nanos / 1000);
    for (LongConsumer listener : listeners) {
      listener.accept(nanos);
    }
  }

  public void listen(LongConsumer nanosListener) {
    listeners.add(nanosListener);
  }

  public long count() {
    return count.sum();
  }

  public double totalSeconds() {
    return totalMicros.sum() / 1e6;
  }
}
