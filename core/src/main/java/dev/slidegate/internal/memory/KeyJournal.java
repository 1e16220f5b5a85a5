package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.disk.Cursor;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.disk.Draft;
import dev.slidegate.internal.disk.Part;
import dev.slidegate.internal.disk.Sink;
import dev.slidegate.internal.disk.Tally;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.time.WallClock;
import dev.slidegate.internal.window.CalendarWindow;
import dev.slidegate.internal.window.Mark;
import dev.slidegate.internal.window.Window;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/*
 * One policy's long windows and marks in the data directory. A key's record holds all of them, and
 * replaces its earlier ones. A calendar's count is a tally in that record, so the usual call changes
 * eight bytes and the log does not grow. A rolling window can be too large to write for each call, so
 * what is added or given back is a small record of its own, and is done again at the start.
 *
 * Each write holds the entry's lock, or its segment's monitor once the entry is retired, so a key's
 * records are in the order of its changes.
 *
 * What is restored waits in a table of its own until its policy is added. If that never happens, it
 * is kept until it expires.
 */
public final class KeyJournal implements Part {
  public static final char KIND = 'K';

  private static final char WHOLE = 'W';
  private static final char ADDED = 'A';
  private static final char GIVEN_BACK = 'G';

  private final DataDirectory directory;
  private final long owner;
  private final TimeSource time;
  private final long driftNanos;
  private final Map<Rate, Rate> restoredRates = new HashMap<>();
  private volatile KeyTable table;
  private volatile boolean adopted;

  public KeyJournal(DataDirectory directory, long owner) {
    this.directory = directory;
    this.owner = owner;
    this.time = directory.time();
    this.driftNanos = new WallClock(time).driftNanos();
    this.table =
        new KeyTable(
            "", Integer.MAX_VALUE, MemoryAccount.UNBOUNDED, time, MemoryStore.SEGMENT_BITS, null);
  }

  /** Moves what was restored into a policy's new table, and follows that from now on. */
  synchronized void moveTo(KeyTable own, Limit limit) {
    restoredRates.clear();
    long nowNanos = time.nanos();
    own.takeOver(table, entry -> entry.resume(limit, nowNanos, this));
    table = own;
    adopted = true;
  }

  /** Notes that permits were added to an entry's window. */
  void added(Entry entry, Window window, Algorithm algorithm, long cost, long nanos, boolean open) {
    if (window instanceof CalendarWindow calendar) {
      counted(entry, calendar);
    } else if (window.rate().isLong() && directory.takesRecords()) {
      Rate rate = window.rate();
      directory.write(
          draft(
              ADDED,
              entry,
              nanos,
              out -> {
                out.writeUTF(algorithm.name());
                out.writeLong(rate.windowNanos());
                out.writeLong(rate.count());
                out.writeLong(rate.slotNanos());
                out.writeInt(rate.maxSlots());
                out.writeLong(cost);
                out.writeBoolean(open);
              }));
    }
  }

  void givenBack(Entry entry, Window window, long cost, long takenNanos) {
    if (window instanceof CalendarWindow calendar) {
      counted(entry, calendar);
    } else if (window.rate().isLong() && directory.takesRecords()) {
      directory.write(
          draft(
              GIVEN_BACK,
              entry,
              takenNanos,
              out -> {
                out.writeLong(window.lengthNanos());
                out.writeLong(cost);
              }));
    }
  }

  private void counted(Entry entry, CalendarWindow window) {
    if (window.address() != Sink.NOWHERE && window.count() < Tally.TOO_LARGE) {
      directory.setTally(window.address(), window.count());
    } else {
      changed(entry);
    }
  }

  /** Notes any other change. */
  void changed(Entry entry) {
    if (isKept(entry)) {
      replace(entry);
    }
  }

  /** Writes all that is kept of an entry, even if that is nothing any more. */
  void replace(Entry entry) {
    if (directory.takesRecords()) {
      write(entry, liveWindows(entry, time.nanos()), directory);
    }
  }

  /** Notes that an entry has been retired before it expired. */
  void forgotten(Entry entry) {
    if (isKept(entry)) {
      directory.write(whole(entry, List.of()));
    }
  }

  @Override
  public synchronized void writeAll(Sink sink) {
    if (!adopted) {
      table.sweep(UnaryOperator.identity());
    }
    long nowNanos = time.nanos();
    table.forEach(
        entry -> {
          if (isKept(entry)) {
            entry.whileLocked(
                () -> {
                  List<Window> live = liveWindows(entry, nowNanos);
                  if (!live.isEmpty()) {
                    write(entry, live, sink);
                  }
                });
          }
        });
  }

  static boolean isKept(Entry entry) {
    for (Window window = entry.windows(); window != null; window = window.next()) {
      if (window instanceof Mark mark ? mark.id() != KeyTable.INHERITED : window.rate().isLong()) {
        return true;
      }
    }
    return false;
  }

  /** The others lose their address, since no later record will hold them. */
  private static List<Window> liveWindows(Entry entry, long nowNanos) {
    List<Window> kept = new ArrayList<>(2);
    for (Window window = entry.windows(); window != null; window = window.next()) {
      if ((window instanceof Mark || window.rate().isLong())
          && !window.isEmpty(Math.max(nowNanos, entry.latestNanos()))) {
        kept.add(window);
      } else if (window instanceof CalendarWindow calendar) {
        calendar.storedAt(Sink.NOWHERE);
      }
    }
    return kept;
  }

  private void write(Entry entry, List<Window> kept, Sink sink) {
    long address = sink.write(whole(entry, kept));
    for (Window window : kept) {
      if (address != Sink.NOWHERE && window instanceof CalendarWindow calendar) {
        calendar.storedAt(address);
        address += Long.BYTES;
      }
    }
  }

  private Draft whole(Entry entry, List<Window> windows) {
    long[] tallies = new long[windows.size()];
    int count = 0;
    for (Window window : windows) {
      if (window instanceof CalendarWindow calendar) {
        tallies[count++] = calendar.count();
      }
    }
    return draft(
        WHOLE,
        entry,
        entry.latestNanos(),
        out -> {
          out.writeShort(windows.size());
          for (Window window : windows) {
            window.write(out);
          }
        },
        Arrays.copyOf(tallies, count));
  }

  private Draft draft(char type, Entry entry, long nanos, Draft.Content rest, long... tallies) {
    return new Draft(
        KIND,
        owner,
        nanos,
        out -> {
          out.writeByte(type);
          out.writeLong(entry.key);
          out.writeBoolean(entry.isOverflow());
          rest.writeTo(out);
        },
        tallies);
  }

  @Override
  public void restore(Cursor record) throws IOException {
    DataInput in = record.content();
    byte type = in.readByte();
    Entry entry = table.restored(in.readLong(), in.readBoolean(), record.nanos());
    switch (type) {
      case WHOLE -> restoreWhole(entry, record);
      case ADDED -> {
        Algorithm algorithm = Algorithm.valueOf(in.readUTF());
        long windowNanos = in.readLong();
        long count = in.readLong();
        Rate rate =
            new Rate(
                count,
                windowNanos,
                Rate.Kind.ROLLING,
                count,
                in.readLong(),
                in.readInt(),
                BillingCalendar.UTC,
                0);
        entry.addAgain(algorithm, shared(rate), in.readLong(), record.nanos(), in.readBoolean());
      }
      case GIVEN_BACK -> {
        Window window = entry.find(new Rate(0, in.readLong()));
        if (window != null) {
          window.giveBack(in.readLong(), record.nanos());
        }
      }
      default -> throw new IOException("Its type is " + type);
    }
  }

  private void restoreWhole(Entry entry, Cursor record) throws IOException {
    Window first = null;
    int tally = 0;
    for (int left = record.content().readUnsignedShort(); left > 0; left--) {
      Window window = Window.read(record.content());
      window.shareRate(this::shared);
      if (window instanceof CalendarWindow calendar) {
        long count = record.tally(tally);
        calendar.restoreCount(count == Tally.TOO_LARGE ? calendar.count() : count);
        calendar.storedAt(record.address() + (long) Long.BYTES * tally++);
      }
      window.linkTo(first);
      first = window;
    }
    entry.restore(first, record.nanos());
    if (first == null) {
      table.forgetRestored(entry);
    }
  }

  private Rate shared(Rate rate) {
    return restoredRates.computeIfAbsent(
        rate, read -> read.in(read.calendar().withDrift(driftNanos)));
  }
}
