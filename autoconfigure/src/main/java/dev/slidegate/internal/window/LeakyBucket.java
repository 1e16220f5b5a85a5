package dev.slidegate.internal.window;

import dev.slidegate.internal.limit.Quota;

/** A call passes once all before it have drained, so its cost holds back the next one. */
final class LeakyBucket extends Bucket {
  LeakyBucket(Quota quota) {
    super(quota);
  }

  @Override
  public long remaining(Quota quota, long nowNanos) {
    return resetNanos(quota, nowNanos) == 0 ? quota.capacity() : 0;
  }

  @Override
  public long waitNanos(Quota quota, long ahead, long cost, long nowNanos) {
    return untilLevel(quota, -ahead, nowNanos);
  }

  @Override
  public long resetNanos(Quota quota, long nowNanos) {
    return untilLevel(quota, 0, nowNanos);
  }

  @Override
  public Window copy() {
    return new LeakyBucket(quota).filledLike(this);
  }
}
