package dev.slidegate.internal.window;

import dev.slidegate.internal.limit.Rate;

/** A call passes if the level, with its own cost on top, is within the capacity. */
final class TokenBucket extends Bucket {
  TokenBucket(Rate rate) {
    super(rate);
  }

  @Override
  public long waitNanos(Rate rate, long ahead, long cost, long nowNanos) {
    return untilLevel(rate, rate.capacity() - ahead - cost, nowNanos);
  }

  @Override
  public long resetNanos(Rate rate, long nowNanos) {
    long used = used(rate, nowNanos);
    return used == 0 ? 0 : untilLevel(rate, used - 1, nowNanos);
  }

  @Override
  char type() {
    return 'T';
  }

  @Override
  public Window copy() {
    return new TokenBucket(rate).filledLike(this);
  }
}
