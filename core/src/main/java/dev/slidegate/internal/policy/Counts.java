package dev.slidegate.internal.policy;

import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.time.Timing;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** What one policy has done since the start. No count is ever reset. */
public final class Counts extends StoreCounts {
  private final LongAdder admissions = new LongAdder();
  private final LongAdder[] rejections =
      Stream.generate(LongAdder::new).limit(Cause.values().length).toArray(LongAdder[]::new);
  private final LongAdder shadowRejections = new LongAdder();
  private final LongAdder droppedEvents = new LongAdder();
  private final Timing waits = new Timing();

  void countAdmission() {
    admissions.increment();
  }

  @SuppressWarnings("EnumOrdinal") // An array is the quickest map on the hot path.
  LongAdder rejectionsFor(Cause cause) {
    return rejections[cause.ordinal()];
  }

  void countDroppedEvent() {
    droppedEvents.increment();
  }

  void countShadowRejection() {
    shadowRejections.increment();
  }

  public long admissions() {
    return admissions.sum();
  }

  public long rejections(Cause cause) {
    return rejectionsFor(cause).sum();
  }

  public long rejections() {
    long sum = 0;
    for (LongAdder each : rejections) {
      sum += each.sum();
    }
    return sum;
  }

  public long droppedEvents() {
    return droppedEvents.sum();
  }

  public long shadowRejections() {
    return shadowRejections.sum();
  }

  public Timing waits() {
    return waits;
  }
}
