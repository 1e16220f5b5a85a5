package dev.slidegate.internal.window;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.WideMath;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One key's usage over one window length: a state machine with no clock and no lock. Each question
 * brings the quota to answer it by, so a changed limit applies to what is already counted. Time
 * never runs back from one change to the next.
 *
 * <p>Only {@link #add} and {@link #giveBack} change a window. The other methods are also called
 * while another thread changes it; their answer is then discarded, but they must return one.
 */
public abstract class Window {
  /** The quota of the latest {@link #add}. */
  Rate rate;

  private volatile @Nullable Window next;

  Window(Rate rate) {
    this.rate = rate;
  }

  /** An empty window. */
  public static Window of(Algorithm algorithm, Rate rate) {
    if (rate.kind().isCalendar()) {
      return new CalendarWindow(rate);
    }
    return switch (algorithm) {
      case SLIDING_WINDOW, SLIDING_LOG -> new SlidingWindow(rate);
      case FIXED_WINDOW -> new FixedWindow(rate);
      case TOKEN_BUCKET -> new TokenBucket(rate);
      case LEAKY_BUCKET -> new LeakyBucket(rate);
    };
  }

  /** Reads what {@link #write} wrote. The bytes are a stored format. */
  public static Window read(DataInput in) throws IOException {
    byte type = in.readByte();
    long windowNanos = in.readLong();
    long count = in.readLong();
    Rate rate = new Rate(count, windowNanos);
    Window window =
        switch (type) {
          case 'S' -> new SlidingWindow(rate);
          case 'F' -> new FixedWindow(rate);
          case 'T' -> new TokenBucket(rate);
          case 'L' -> new LeakyBucket(rate);
          case 'D' -> new CalendarWindow(new Rate(count, windowNanos, Rate.Kind.DAY));
          case 'W' -> new CalendarWindow(new Rate(count, windowNanos, Rate.Kind.WEEK));
          case 'M' -> new CalendarWindow(new Rate(count, windowNanos, Rate.Kind.MONTH));
          case 'K' -> new Mark(0, 0, 0);
          default -> throw new IOException("A stored window has the unknown type " + type);
        };
    window.readState(in);
    return window;
  }

  /** Writes its type as a letter, its length and count, and then what it has counted. */
  public final void write(DataOutput out) throws IOException {
    out.writeByte(type());
    out.writeLong(rate.windowNanos());
    out.writeLong(rate.count());
    writeState(out);
  }

  abstract char type();

  abstract void writeState(DataOutput out) throws IOException;

  abstract void readState(DataInput in) throws IOException;

  /** Replaces the rate that {@link #read} made for it by one that many windows share. */
  public final void shareRate(UnaryOperator<Rate> shared) {
    rate = shared.apply(rate);
  }

  /** Whether a window of this algorithm would be of this type. Calendars and marks suit all. */
  public final boolean suits(Algorithm algorithm) {
    return this instanceof Mark || type() == of(algorithm, rate).type();
  }

  /** The rate of the latest {@link #add}. */
  public final Rate rate() {
    return rate;
  }

  public final long lengthNanos() {
    return rate.windowNanos();
  }

  /** Whether this is the window that counts for a rate. */
  public boolean counts(Rate other) {
    return lengthNanos() == other.windowNanos();
  }

  /** Says whether several keys are counted here, as in an overflow window. */
  public void setShared(boolean shared) {}

  /** The same key's window of another length. */
  public final @Nullable Window next() {
    return next;
  }

  public final void linkTo(@Nullable Window next) {
    this.next = next;
  }

  /** Whether forgetting this window would change no answer from now on. */
  public boolean isEmpty(long nowNanos) {
    return used(rate, nowNanos) == 0;
  }

  /** The permits that count now. */
  public abstract long used(Rate rate, long nowNanos);

  /** The highest cost that passes now. */
  public long remaining(Rate rate, long nowNanos) {
    return Math.max(0, rate.capacity() - used(rate, nowNanos));
  }

  /**
   * The time until a cost from 1 to the capacity passes, or zero if it passes now. It is exact with
   * nobody ahead, and otherwise the earliest that the turn can come.
   *
   * @param ahead the permits that earlier callers are waiting for
   */
  public abstract long waitNanos(Rate rate, long ahead, long cost, long nowNanos);

  /** The time until some of what counts now stops counting, or zero if nothing counts. */
  public abstract long resetNanos(Rate rate, long nowNanos);

  /**
   * The time for which a sliding window's newest slot still takes calls. Zero for other windows.
   */
  public long openNanos(long slotNanos, long nowNanos) {
    return 0;
  }

  /** The permits in that slot, while it is open. */
  public long openPermits(long slotNanos, long nowNanos) {
    return 0;
  }

  /** The time until nothing counts any more. */
  public abstract long clearNanos(Rate rate, long nowNanos);

  /**
   * Counts permits, whether or not there is room.
   *
   * @param open whether the call may give them back when it ends
   * @param memory pays for growth. While it is used up, a window is stricter and never looser.
   */
  public abstract void add(Rate rate, long cost, long nowNanos, boolean open, MemoryAccount memory);

  /** The most that can be added by force. Any more could wrap a sum around. */
  public long maxOverdraft(Rate rate, long nowNanos) {
    return Math.max(0, WideMath.HUGE - used(rate, nowNanos));
  }

  /** The heap that this window takes. */
  public abstract long bytes();

  /** Takes back what an {@link #add} at that time counted, as far as it still counts. */
  public abstract void giveBack(long cost, long addedNanos);

  /** A new window that counts, from now on, at least what this one or another of its rate would. */
  public Window orMore(Algorithm algorithm, Window other, long nowNanos) {
    Window both = of(algorithm, other.rate);
    both.add(
        other.rate,
        Math.max(used(rate, nowNanos), other.used(other.rate, nowNanos)),
        nowNanos,
        false,
        MemoryAccount.UNBOUNDED);
    return both;
  }

  /** An independent window with the same usage and no link. */
  public abstract Window copy();

  final void adopt(Rate latest) {
    // Skipping the usual case spares the hot path a garbage collector's write barrier.
    @SuppressWarnings("ReferenceEquality")
    boolean changed = rate != latest;
    if (changed) {
      rate = latest;
    }
  }
}
