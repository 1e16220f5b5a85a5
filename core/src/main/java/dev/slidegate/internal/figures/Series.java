package dev.slidegate.internal.figures;

import java.util.List;

/** What history keeps of a policy. The order is a stored format, so a new one goes last. */
public enum Series {
  ADMISSIONS(true),
  REJECTIONS(true),
  SHADOW_REJECTIONS(true),
  OVERFLOWS(true),
  QUEUE_LENGTH(false),
  WAITING(false),
  IN_FLIGHT(false),
  CONCURRENCY_LIMIT(false);

  static final List<Series> ALL = List.of(values());

  /** Whether it adds up over time. The others are levels, of which a span keeps the highest. */
  final boolean isCount;

  Series(boolean isCount) {
    this.isCount = isCount;
  }

  long overTime(long earlier, long later) {
    return isCount ? earlier + later : Math.max(earlier, later);
  }
}
