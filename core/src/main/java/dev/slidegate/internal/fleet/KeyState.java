package dev.slidegate.internal.fleet;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.limit.WideMath;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.Store;
import dev.slidegate.internal.window.Mark;
import dev.slidegate.internal.window.Window;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/*
 * All that a shared store keeps for one part of one key, as bytes, for a backend that can lock a row but
 * run no script. The windows are those of memory.
 *
 * The bytes are a stored format: a version, the generation, the latest time, the time of the last reset and
 * until when that is remembered, and then the windows, the places and the blocks, each after their number.
 * Times are nanoseconds since the epoch on the store's clock, which counts as standing still if it steps back.
 */
public final class KeyState {
  private static final int FORMAT = 1;

  private final List<Window> windows = new ArrayList<>();

  /** By its lease, when each place lapses. */
  private final Map<UUID, Long> places = new HashMap<>();

  /**
   * Prefetched permits, which count at once and enter the windows at their date, since time never
   * runs back there.
   */
  private final List<Block> blocks = new ArrayList<>();

  /** Tells these windows from those before a reset. */
  private long generation = ThreadLocalRandom.current().nextLong();

  private long latestNanos;
  private long resetNanos = Long.MIN_VALUE;
  private long resetKeptUntilNanos;
  private boolean changed;

  private record Block(long dateNanos, long permits) {}

  private record Stamp(long nanos, long generation) {}

  /** Takes no bytes for a key that has no state. */
  public static KeyState read(byte[] bytes) throws IOException {
    KeyState state = new KeyState();
    if (bytes.length == 0) {
      return state;
    }
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    int format = in.readByte();
    if (format != FORMAT) {
      throw new IOException("A stored key has the unknown format " + format);
    }
    state.generation = in.readLong();
    state.latestNanos = in.readLong();
    state.resetNanos = in.readLong();
    state.resetKeptUntilNanos = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      state.windows.add(Window.read(in));
    }
    for (int left = in.readInt(); left > 0; left--) {
      state.places.put(new UUID(in.readLong(), in.readLong()), in.readLong());
    }
    for (int left = in.readInt(); left > 0; left--) {
      state.blocks.add(new Block(in.readLong(), in.readLong()));
    }
    return state;
  }

  public byte[] write() {
    windows.removeIf(
        window ->
            window.isEmpty(
                    latestNanos
                        - (window.rate().kind().isCalendar() ? 0 : Store.MAX_CATCH_UP_NANOS))
                && blocks.isEmpty());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeByte(FORMAT);
      out.writeLong(generation);
      out.writeLong(latestNanos);
      out.writeLong(resetNanos);
      out.writeLong(resetKeptUntilNanos);
      out.writeInt(windows.size());
      for (Window window : windows) {
        window.write(out);
      }
      out.writeInt(places.size());
      for (Map.Entry<UUID, Long> place : places.entrySet()) {
        out.writeLong(place.getKey().getMostSignificantBits());
        out.writeLong(place.getKey().getLeastSignificantBits());
        out.writeLong(place.getValue());
      }
      out.writeInt(blocks.size());
      for (Block block : blocks) {
        out.writeLong(block.dateNanos);
        out.writeLong(block.permits);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Whether it must be written. */
  public boolean isChanged() {
    return changed;
  }

  /** From then on, deleting it changes no answer. */
  public long expiresNanos() {
    long last = Math.max(latestNanos, resetKeptUntilNanos);
    for (Window window : windows) {
      long counts = window.clearNanos(window.rate(), latestNanos);
      long lasts =
          window.rate().kind().isCalendar()
              ? 2 * window.rate().reachNanos()
              : blocks.isEmpty() ? counts : Math.max(counts, window.lengthNanos());
      last = Math.max(last, latestNanos + Math.min(lasts, WideMath.HUGE));
    }
    for (long lapseNanos : places.values()) {
      last = Math.max(last, lapseNanos);
    }
    return last + TimeUnit.SECONDS.toNanos(1);
  }

  /** One operation on this state at one time. Places go by the store's own clock even in a test. */
  final class Step {
    private final Operation operation;
    private final Limit limit;
    private final long nowNanos;
    private final long storeNanos;
    private final long leaseNanos;
    private long turnNanos;

    Step(Operation operation, long storeNanos, long leaseNanos) {
      this.operation = operation;
      this.limit = onStoreClock(operation.limit());
      this.storeNanos = storeNanos;
      this.leaseNanos = leaseNanos;
      this.nowNanos =
          Math.max(
              latestNanos,
              operation.clockMicros() == StoreClock.OWN_MICROS
                  ? storeNanos
                  : 1000 * operation.clockMicros());
      places.values().removeIf(lapseNanos -> lapseNanos <= storeNanos);
      while (!blocks.isEmpty() && blocks.get(0).dateNanos <= nowNanos) {
        Block due = blocks.remove(0);
        windows.stream()
            .filter(window -> !window.rate().kind().isCalendar())
            .forEach(
                window ->
                    window.add(
                        rateOf(window), due.permits, due.dateNanos, true, MemoryAccount.UNBOUNDED));
        latestNanos = Math.max(latestNanos, due.dateNanos);
      }
    }

    private Rate rateOf(Window window) {
      return limit.rates().stream().filter(window::counts).findFirst().orElse(window.rate());
    }

    /** False for a take that does not fit. */
    boolean hasRoom() {
      if (!(operation.action() instanceof Action.Take take)) {
        return true;
      }
      long fromNanos = Math.max(nowNanos - take.catchUpNanos(), latestNanos);
      turnNanos = fromNanos;
      for (Rate rate : limit.rates()) {
        turnNanos = Math.max(turnNanos, fromNanos + waitNanos(rate, 0, take.needed(), fromNanos));
      }
      return turnNanos <= nowNanos && !(limit.hasPlaces() && places.size() >= limit.places());
    }

    /** Takes whether every take of its group has room. */
    Reply apply(boolean room) {
      Action action = operation.action();
      if (action instanceof Action.Take take) {
        return room ? take(take) : reply(null, 0, take.needed(), 0);
      } else if (action instanceof Action.Probe probe) {
        return reply(null, probe.ahead(), probe.cost(), 0);
      } else if (action instanceof Action.Prefetch block) {
        return prefetch(block);
      } else if (action instanceof Action.Claim claim) {
        return reply(claim(claim) ? new Stamp(nowNanos, generation) : null, 0, 0, 0);
      } else if (action instanceof Action.Refund refund
          && refund.taken().stamp() instanceof Stamp stamp) {
        refund(stamp, refund.permits());
      } else if (action instanceof Action.Charge charge) {
        limit.rates().forEach(rate -> charge(rate, charge.permits()));
      } else if (action instanceof Action.WriteBack owed) {
        limit.rates().forEach(rate -> charge(rate, unexpired(rate, owed)));
      } else if (action instanceof Action.Renew renew) {
        renew.leases().forEach(this::hold);
      } else if (action instanceof Action.Release release) {
        changed |= places.remove(release.lease()) != null;
      } else if (action instanceof Action.Reset reset) {
        reset(nowNanos, reset.rememberNanos());
      }
      return reply(null, 0, 0, 0);
    }

    private Reply take(Action.Take take) {
      if (take.cost() > 0) {
        limit.rates().forEach(rate -> add(rate, take.cost(), turnNanos, take.refundable()));
      }
      UUID lease = take.lease();
      if (lease != null) {
        hold(lease);
      }
      return reply(new Stamp(turnNanos, generation), 0, 0, 0);
    }

    private void hold(UUID lease) {
      places.put(lease, storeNanos + leaseNanos);
      changed = true;
    }

    private Reply prefetch(Action.Prefetch block) {
      long permits = block.permits();
      for (Rate rate : limit.rates()) {
        long half = (window(rate).remaining(rate, nowNanos) - prefetched()) / 2;
        permits = half < block.cost() ? 0 : Math.min(permits, half);
      }
      long dateNanos = nowNanos + block.spanNanos();
      if (permits > 0) {
        limit.rates().forEach(this::keptWindow);
        blocks.add(new Block(dateNanos, permits));
        latestNanos = nowNanos;
        changed = true;
      }
      return reply(new Stamp(dateNanos, generation), 0, 0, permits);
    }

    private void refund(Stamp stamp, long permits) {
      if (stamp.generation != generation) {
        return;
      }
      changed = true;
      for (int index = 0; index < blocks.size(); index++) {
        Block block = blocks.get(index);
        if (block.dateNanos == stamp.nanos && block.permits >= permits) {
          blocks.set(index, new Block(block.dateNanos, block.permits - permits));
          blocks.removeIf(each -> each.permits == 0);
          return;
        }
      }
      limit.rates().forEach(rate -> window(rate).giveBack(permits, stamp.nanos));
    }

    private void charge(Rate rate, long permits) {
      long fitting = Math.min(permits, window(rate).maxOverdraft(rate, nowNanos));
      if (fitting > 0) {
        add(rate, fitting, nowNanos, true);
      }
    }

    /** What these admissions alone would have left in a window. */
    private long unexpired(Rate rate, Action.WriteBack owed) {
      Window alone = Window.of(limit.algorithm(), rate);
      for (Action.Admitted admitted : owed.admissions()) {
        long nanos = nowNanos - admitted.ageNanos();
        if (admitted.permits() > 0
            && nanos > Math.max(resetNanos, 1000 * owed.policyResetMicros())) {
          alone.add(rate, admitted.permits(), nanos, false, MemoryAccount.UNBOUNDED);
        }
      }
      return alone.used(rate, nowNanos);
    }

    private boolean claim(Action.Claim claim) {
      long id = Mark.id(claim.name());
      if (windows.stream()
          .anyMatch(
              window ->
                  window instanceof Mark mark && mark.id() == id && !mark.isEmpty(nowNanos))) {
        return false;
      }
      windows.add(new Mark(id, 1, nowNanos + claim.durationNanos()));
      latestNanos = nowNanos;
      changed = true;
      return true;
    }

    private void add(Rate rate, long permits, long nanos, boolean open) {
      keptWindow(rate).add(rate, permits, nanos, open, MemoryAccount.UNBOUNDED);
      latestNanos = nanos;
      changed = true;
    }

    private long waitNanos(Rate rate, long ahead, long cost, long nanos) {
      return cost == 0 ? 0 : window(rate).waitNanos(rate, ahead + prefetched(), cost, nanos);
    }

    private long prefetched() {
      return blocks.stream().mapToLong(Block::permits).sum();
    }

    private Reply reply(@Nullable Stamp stamp, long ahead, long needed, long granted) {
      List<Reading> readings = new ArrayList<>(limit.rateCount());
      long longestNanos = 0;
      for (Rate rate : limit.rates()) {
        // A caller who comes back in time finds the clock no finer than a microsecond.
        long waitNanos = (waitNanos(rate, ahead, needed, nowNanos) + 999) / 1000 * 1000;
        Reading own = Reading.of(window(rate), rate, waitNanos, nowNanos);
        longestNanos = Math.max(longestNanos, waitNanos);
        readings.add(
            blocks.isEmpty()
                ? own
                : new Reading(
                    Math.max(0, own.remaining() - prefetched()),
                    own.resetNanos(),
                    own.used() + prefetched(),
                    blocks.get(blocks.size() - 1).dateNanos + rate.windowNanos() - nowNanos));
      }
      return new Reply(
          operation.limit(),
          stamp,
          longestNanos,
          readings,
          places.size(),
          granted,
          nowNanos / 1000,
          null);
    }

    /** The key's window for a rate, or an empty stand-in that is not kept. */
    private Window window(Rate rate) {
      for (Window window : windows) {
        if (window.counts(rate) && window.suits(limit.algorithm())) {
          return window;
        }
      }
      return Window.of(limit.algorithm(), rate);
    }

    private Window keptWindow(Rate rate) {
      Window window = window(rate);
      if (!windows.contains(window)) {
        windows.add(window);
      }
      return window;
    }
  }

  /** Forgets all but the places, and notes the time for so long. */
  public void reset(long nowNanos, long rememberNanos) {
    resetKeptUntilNanos = Math.max(expiresNanos(), nowNanos + rememberNanos);
    resetNanos = nowNanos;
    generation = ThreadLocalRandom.current().nextLong();
    windows.clear();
    blocks.clear();
    changed = true;
  }

  /** The store's clock is the wall clock, whatever this instance's has drifted. */
  private static Limit onStoreClock(Limit limit) {
    for (int index = 0; index < limit.rateCount(); index++) {
      BillingCalendar calendar = limit.rate(index).calendar();
      if (calendar.driftNanos() != 0) {
        return limit.with(
            limit.rates().stream().map(rate -> rate.in(calendar.withDrift(0))).toList(),
            limit.concurrent());
      }
    }
    return limit;
  }

  /**
   * Does what {@link Link#apply} asks for.
   *
   * @param states gives the same state for the same key and part each time, or null if it cannot be
   *     read
   */
  public static List<Reply> apply(
      List<List<Operation>> groups,
      Function<Operation, @Nullable KeyState> states,
      long storeNanos,
      Duration lease) {
    List<Reply> replies = new ArrayList<>();
    for (List<Operation> group : groups) {
      List<@Nullable Step> steps = new ArrayList<>(group.size());
      boolean room = true;
      for (Operation operation : group) {
        KeyState state = states.apply(operation);
        Step step = state == null ? null : state.new Step(operation, storeNanos, lease.toNanos());
        room &= step == null || step.hasRoom();
        steps.add(step);
      }
      for (int index = 0; index < group.size(); index++) {
        Step step = steps.get(index);
        replies.add(
            step != null
                ? step.apply(room)
                : Reply.undecided(
                    group.get(index).limit(),
                    "The stored state of a key of policy %s cannot be read, so that key is decided by its on-store-failure. Reset the key."));
      }
    }
    return replies;
  }
}
