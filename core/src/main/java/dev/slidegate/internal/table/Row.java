package dev.slidegate.internal.table;

import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link SharedTable}.
 *
 * @param untilNanos its end on this instance's clock, or {@link #FOREVER}
 * @param replaceable whether a full table may drop it for a newer row
 * @param by the operator who wrote it
 */
public record Row(
    String id,
    String value,
    long untilNanos,
    boolean replaceable,
    String label,
    @Nullable String note,
    @Nullable String by) {
  public static final long FOREVER = Long.MAX_VALUE;

  /** Stands for the absence of a row. */
  public static final Row NONE = new Row("", "", 0, false, "", null, null);

  /** Whether they differ in nothing but their ends, which each clock reads differently. */
  public boolean isLike(Row other) {
    return equals(other.withEnd(untilNanos));
  }

  public Row withEnd(long nanos) {
    return new Row(id, value, nanos, replaceable, label, note, by);
  }

  /** The same row on a clock that is so far ahead. */
  public Row shifted(long nanos) {
    return untilNanos == FOREVER ? this : withEnd(untilNanos + nanos);
  }
}
