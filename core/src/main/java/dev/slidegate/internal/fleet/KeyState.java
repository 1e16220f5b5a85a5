package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.WideMath;
import dev.slidegate.internal.store.Store;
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
 * until when that is remembered, and then the windows, the places and the blocks, each after their number, and perhaps an account.
 * Times are nanoseconds since the epoch on the store's clock, which counts as standing still if it steps back.
 */
public final class KeyState {
  private static final int FORMAT = 1;

  /** An empty account is kept for the refunds of calls that are still open. */
  private static final long ACCOUNT_NANOS = TimeUnit.DAYS.toNanos(31);

  final List<Window> windows = new ArrayList<>();

  /** By its lease, when each place lapses. */
  final Map<UUID, Long> places = new HashMap<>();

  /**
   * Prefetched permits, which count at once and enter the windows at their date, since time never
   * runs back there.
   */
  final List<Block> blocks = new ArrayList<>();

  /** Tells these windows from those before a reset. */
  long generation = ThreadLocalRandom.current().nextLong();

  long latestNanos;
  long resetNanos = Long.MIN_VALUE;
  private long resetKeptUntilNanos;
  boolean changed;

  /** What its history gains, which is to be written with it. */
  final List<Ledger.Day> booked = new ArrayList<>(0);

  private @Nullable Account account;

  record Block(long dateNanos, long permits) {}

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
    state.account = in.readBoolean() ? Account.read(in) : null;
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
      out.writeBoolean(account != null);
      if (account != null) {
        account.write(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  Account account() {
    if (account == null) {
      account = new Account();
    }
    return account;
  }

  /** Returns the balance. A negative amount takes credits back, down to 0. */
  public long topUp(long amount) {
    account().topUp(amount);
    return account().balance();
  }

  public void clearAccount() {
    account = null;
  }

  public List<Ledger.Day> booked() {
    return booked;
  }

  /** When it was last reset, if that is still remembered. */
  public long resetNanos() {
    return resetNanos;
  }

  /** Whether it must be written. */
  public boolean isChanged() {
    return changed;
  }

  /** From then on, deleting it changes no answer. */
  public long expiresNanos() {
    if (account != null && account.balance() > 0) {
      return Long.MAX_VALUE;
    }
    return Math.max(countsUntilNanos(), account == null ? 0 : latestNanos + ACCOUNT_NANOS);
  }

  private long countsUntilNanos() {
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

  /** Forgets all but the places, and notes the time for so long. */
  public void reset(long nowNanos, long rememberNanos) {
    resetKeptUntilNanos = Math.max(countsUntilNanos(), nowNanos + rememberNanos);
    resetNanos = nowNanos;
    generation = ThreadLocalRandom.current().nextLong();
    windows.clear();
    blocks.clear();
    if (account != null) {
      account.startAfresh();
    }
    changed = true;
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
      List<@Nullable KeyStep> steps = new ArrayList<>(group.size());
      boolean room = true;
      for (Operation operation : group) {
        KeyState state = states.apply(operation);
        KeyStep step =
            state == null ? null : new KeyStep(state, operation, storeNanos, lease.toNanos());
        if (step != null && operation.bound() != null) {
          step.boundBy(steps.get(steps.size() - 1), operation.bound());
        }
        room &= step == null || step.hasRoom();
        steps.add(step);
      }
      for (int index = 0; index < group.size(); index++) {
        KeyStep step = steps.get(index);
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
