package dev.slidegate.internal.window;

import dev.slidegate.internal.limit.Quota;

/** A call passes if the level, with its own cost on top, is within the capacity. */
final class TokenBucket extends Bucket {
  TokenBucket(Quota quota) {
    super(quota);
  }

  @Override
  public long waitNanos(Quota quota, long ahead, long cost, long nowNanos) {
    return untilLevel(quota, quota.capacity() - ahead - cost, nowNanos);
  }

  @Override
  public long resetNanos(Quota quota, long nowNanos) {
    long used = used(quota, nowNanos);
    return used == 0 ? 0 : untilLevel(quota, used - 1, nowNanos);
  }

  @Override
  public Window copy() {
    return new TokenBucket(quota).filledLike(this);
  }
}
