package dev.slidegate.benchmarks.harness;

import java.time.Duration;
import java.util.List;

/** A call that passed, as its caller saw it: the decision lies between the two times. */
public record Admission(long startNanos, long endNanos) {

  /** Counts only calls that lie wholly inside the span, so no limiter is blamed for jitter. */
  public static long mostWithin(Duration span, List<Admission> admissions) {
    return admissions.stream()
        .mapToLong(
            first ->
                admissions.stream()
                    .filter(
                        other ->
                            other.startNanos >= first.startNanos
                                && other.endNanos < first.startNanos + span.toNanos())
                    .count())
        .max()
        .orElseThrow();
  }
}
