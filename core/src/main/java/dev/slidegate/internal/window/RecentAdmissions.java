package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.ObjectSizes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/*
 * What a key has admitted since some time, less what was given back: (time, permits) pairs,
 * oldest first. When it is full, the pair that is closest to the next for its age joins that one.
 * Permits so move only to a later time, which can make a refund smaller and never larger.
 */
public final class RecentAdmissions {
  private static final int MAX_PAIRS = 32;
  public static final long BYTES = ObjectSizes.of(12, 1) + ObjectSizes.ofLongs(2 * MAX_PAIRS);

  private final long sinceNanos;
  private final long[] pairs = new long[2 * MAX_PAIRS];
  private int end;

  public RecentAdmissions(long sinceNanos) {
    this.sinceNanos = sinceNanos;
  }

  public boolean covers(long nanos) {
    return nanos >= sinceNanos;
  }

  public void add(long cost, long nowNanos) {
    if (!covers(nowNanos)) {
      return;
    }
    if (end > 0 && pairs[end - 2] == nowNanos) {
      pairs[end - 1] += cost;
      return;
    }
    if (end == pairs.length) {
      mergeClosest(nowNanos);
    }
    pairs[end++] = nowNanos;
    pairs[end++] = cost;
  }

  /** Takes permits out, and returns at least those that were admitted after them. */
  public long giveBack(long cost, long addedNanos) {
    int at = 0;
    while (at < end && pairs[at] < addedNanos) {
      at += 2;
    }
    if (at < end) {
      pairs[at + 1] -= cost;
      if (pairs[at + 1] <= 0) {
        remove(at);
      }
    }
    long later = 0;
    for (; at < end; at += 2) {
      later += pairs[at] > addedNanos ? pairs[at + 1] : 0;
    }
    return later;
  }

  /** Times and permits in turn. */
  public long[] pairs() {
    return Arrays.copyOf(pairs, end);
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(sinceNanos);
    out.writeByte(end);
    for (int at = 0; at < end; at++) {
      out.writeLong(pairs[at]);
    }
  }

  static RecentAdmissions read(DataInput in) throws IOException {
    RecentAdmissions recent = new RecentAdmissions(in.readLong());
    recent.end = in.readByte();
    for (int at = 0; at < recent.end; at++) {
      recent.pairs[at] = in.readLong();
    }
    return recent;
  }

  private void mergeClosest(long nowNanos) {
    int closest = 0;
    for (int at = 2; at < end - 2; at += 2) {
      if (gapForAge(at, nowNanos) < gapForAge(closest, nowNanos)) {
        closest = at;
      }
    }
    pairs[closest + 3] += pairs[closest + 1];
    remove(closest);
  }

  private double gapForAge(int at, long nowNanos) {
    return (double) (pairs[at + 2] - pairs[at]) / (nowNanos - pairs[at]);
  }

  private void remove(int at) {
    end -= 2;
    System.arraycopy(pairs, at + 2, pairs, at, end - at);
  }
}
