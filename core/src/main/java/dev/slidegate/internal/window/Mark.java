package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.budget.ObjectSizes;
import dev.slidegate.internal.limit.Rate;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A number that a key holds under an id until some time, such as that an event has been sent. It
 * stands among the key's windows, so it expires, is reset and is stored with them. No rate counts
 * in it.
 */
public final class Mark extends Window {
  private static final Rate NO_RATE = new Rate(0, -1);

  private long id;
  private long value;
  private long untilNanos;

  public Mark(long id, long value, long untilNanos) {
    super(NO_RATE);
    this.id = id;
    this.value = value;
    this.untilNanos = untilNanos;
  }

  /** The same in every JVM and release, since marks are stored. */
  public static long id(String name) {
    return name.chars().asLongStream().reduce(0, (hash, next) -> (hash ^ next) * 0x100000001b3L);
  }

  public long id() {
    return id;
  }

  /** Its number, or 0 once it has ended. */
  @Override
  public long used(Rate rate, long nowNanos) {
    return nowNanos < untilNanos ? value : 0;
  }

  @Override
  public long waitNanos(Rate rate, long ahead, long cost, long nowNanos) {
    return 0;
  }

  @Override
  public long resetNanos(Rate rate, long nowNanos) {
    return clearNanos(rate, nowNanos);
  }

  @Override
  public long clearNanos(Rate rate, long nowNanos) {
    return Math.max(0, untilNanos - nowNanos);
  }

  @Override
  public void add(Rate rate, long cost, long nowNanos, boolean open, MemoryAccount memory) {}

  @Override
  public void giveBack(long cost, long addedNanos) {}

  @Override
  public long bytes() {
    return ObjectSizes.of(24, 2);
  }

  @Override
  public Window copy() {
    return new Mark(id, value, untilNanos);
  }

  @Override
  char type() {
    return 'K';
  }

  @Override
  void writeState(DataOutput out) throws IOException {
    out.writeLong(id);
    out.writeLong(value);
    out.writeLong(untilNanos);
  }

  @Override
  void readState(DataInput in) throws IOException {
    id = in.readLong();
    value = in.readLong();
    untilNanos = in.readLong();
  }
}
