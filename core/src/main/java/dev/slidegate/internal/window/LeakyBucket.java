package dev.slidegate.internal.window;

import dev.slidegate.internal.limit.Rate;

/** A call passes once all before it have drained, so its cost holds back the next one. */
final class LeakyBucket extends Bucket {
  LeakyBucket(Rate rate) {
    super(rate);
  }

  @Override
  public long remaining(Rate rate, long nowNanos) {
    return resetNanos(rate, nowNanos) == 0 ? rate.capacity() : 0;
  }

  @Override
  public long waitNanos(Rate rate, long ahead, long cost, long nowNanos) {
    return untilLevel(rate, -ahead, nowNanos);
  }

  @Override
  public long resetNanos(Rate rate, long nowNanos) {
    return untilLevel(rate, 0, nowNanos);
  }

  @Override
  char type() {
    return 'L';
  }

  @Override
  public Window copy() {
    return new LeakyBucket(rate).filledLike(this);
  }
}
