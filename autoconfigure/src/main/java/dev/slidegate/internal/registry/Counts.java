package dev.slidegate.internal.registry;

import dev.slidegate.Reason;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** What one policy has done since the start. No count is ever reset. */
public final class Counts {
  private final LongAdder admissions = new LongAdder();
  private final LongAdder[] rejections = adders(Reason.values().length);
  private final LongAdder shadowRejections = new LongAdder();
  private final LongAdder fallbacks = new LongAdder();
  private final Timing waits = new Timing();
  private final Map<StoreCall, Timing> storeCalls = new EnumMap<>(StoreCall.class);

  /** How a round trip to the store ended. */
  public enum StoreCall {
    SUCCESS,
    TIMEOUT,
    ERROR
  }

  /** Durations of one kind: their number and sum, and each one for whoever listens. */
  public static final class Timing {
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

  public Counts() {
    for (StoreCall outcome : StoreCall.values()) {
      storeCalls.put(outcome, new Timing());
    }
  }

  void countAdmission() {
    admissions.increment();
  }

  @SuppressWarnings("EnumOrdinal") // An array is the quickest map on the hot path.
  LongAdder rejectionsFor(Reason reason) {
    return rejections[reason.ordinal()];
  }

  void countShadowRejection() {
    shadowRejections.increment();
  }

  public void countFallback() {
    fallbacks.increment();
  }

  public long admissions() {
    return admissions.sum();
  }

  public long rejections(Reason reason) {
    return rejectionsFor(reason).sum();
  }

  public long shadowRejections() {
    return shadowRejections.sum();
  }

  public long fallbacks() {
    return fallbacks.sum();
  }

  public Timing waits() {
    return waits;
  }

  public Timing storeCalls(StoreCall outcome) {
    return Objects.requireNonNull(storeCalls.get(outcome));
  }

  private static LongAdder[] adders(int count) {
    return Stream.generate(LongAdder::new).limit(count).toArray(LongAdder[]::new);
  }
}
