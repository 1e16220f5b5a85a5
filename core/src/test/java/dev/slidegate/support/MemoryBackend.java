package dev.slidegate.support;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.KeyState;
import dev.slidegate.internal.fleet.Link;
import dev.slidegate.internal.fleet.NotAppliedException;
import dev.slidegate.internal.fleet.Operation;
import dev.slidegate.internal.fleet.Reply;
import dev.slidegate.internal.fleet.Rows;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.time.Clocks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A shared store on the heap, which can be lost, frozen and emptied. Instances share it by sharing
 * the object.
 */
public final class MemoryBackend implements Backend {
  private final Map<List<String>, byte[]> states = new HashMap<>();
  private final Map<String, Long> resets = new HashMap<>();

  /** By table and id, with their ends on the store's clock. */
  private final NavigableMap<String, Rows.Change> rows = new TreeMap<>();

  private final List<Rows.Change> log = new ArrayList<>();

  private final TimeSource clock = Clocks.system();
  private long stamp = 1;
  private volatile boolean down;
  private volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);
  private CompletableFuture<?> backlog = thawed;
  private volatile boolean freezesOnWrite;

  /** How many calls it has been sent. */
  public final AtomicLong calls = new AtomicLong();

  /** Whether the application's client is running. */
  public volatile boolean running = true;

  public void down() {
    down = true;
  }

  public void up() {
    down = false;
  }

  /** What it is sent from now on is applied only when it thaws. */
  public synchronized void freeze() {
    thawed = new CompletableFuture<>();
    backlog = thawed;
  }

  public void freezeOnNextRowWrite() {
    freezesOnWrite = true;
  }

  public void thaw() {
    thawed.complete(null);
  }

  public synchronized void empty() {
    states.clear();
    resets.clear();
    rows.clear();
    log.clear();
    stamp++;
  }

  @Override
  public StoreKind kind() {
    return StoreKind.REDIS;
  }

  @Override
  public boolean rejectsForGood(Throwable failure) {
    return false;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public Link connect() {
    if (down) {
      throw new IllegalStateException("Connection refused");
    }
    return new MemoryLink();
  }

  private <T> CompletableFuture<T> call(Supplier<T> work) {
    calls.incrementAndGet();
    if (down) {
      return CompletableFuture.failedFuture(
          new NotAppliedException(new IOException("Connection refused")));
    }
    synchronized (this) {
      if (backlog.isDone()) {
        return CompletableFuture.completedFuture(work.get());
      }
      CompletableFuture<T> answer =
          backlog.thenApplyAsync(
              thaw -> {
                synchronized (this) {
                  return work.get();
                }
              });
      backlog = answer;
      return answer.copy();
    }
  }

  private long nanos(long clockMicros) {
    return clockMicros == StoreClock.OWN_MICROS ? clock.nanos() : 1000 * clockMicros;
  }

  private KeyState state(List<String> name) {
    try {
      return KeyState.read(states.getOrDefault(name, new byte[0]));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class MemoryLink implements Link, Rows {
    @Override
    public CompletableFuture<List<Reply>> apply(
        List<List<Operation>> groups, BooleanSupplier mayRepeat) {
      return call(
          () -> {
            Map<List<String>, KeyState> read = new HashMap<>();
            List<Reply> replies =
                KeyState.apply(
                    groups,
                    each ->
                        read.computeIfAbsent(
                            List.of(each.policy(), each.digest(), each.part()),
                            MemoryBackend.this::state),
                    clock.nanos(),
                    lease());
            read.forEach(
                (name, state) -> {
                  if (state.isChanged()) {
                    states.put(name, state.write());
                  }
                });
            return replies;
          });
    }

    @Override
    public Rows rows() {
      return this;
    }

    @Override
    public CompletableFuture<Long> resetMicros(String policy) {
      return call(() -> resets.getOrDefault(policy, -1L));
    }

    @Override
    public void resetAll(String policy, long clockMicros, long rememberNanos) {
      call(() -> {
            for (List<String> name : List.copyOf(states.keySet())) {
              if (name.get(0).equals(policy)) {
                KeyState state = state(name);
                state.reset(nanos(clockMicros), rememberNanos);
                states.put(name, state.write());
              }
            }
            return resets.put(policy, nanos(clockMicros) / 1000);
          })
          .join();
    }

    @Override
    public Duration tidyEvery() {
      return null;
    }

    @Override
    public void tidy() {}

    @Override
    public boolean isConnected() {
      return !down;
    }

    @Override
    public void close() {}

    @Override
    public CompletableFuture<SharedTable.Put> put(Write write, long clockMicros) {
      if (freezesOnWrite) {
        freezesOnWrite = false;
        freeze();
      }
      return call(() -> write(write, nanos(clockMicros)));
    }

    private SharedTable.Put write(Write write, long nowNanos) {
      Row row = write.row().shifted(nowNanos);

      Change before = rows.get(write.table() + '\n' + row.id());
      boolean live = before != null && before.row().untilNanos() > nowNanos;
      if (write.unchanged() != null && !write.unchanged().isLike(live ? before.row() : Row.NONE)) {
        return SharedTable.Put.CHANGED;
      }
      if (before != null && write.onlyIfLonger() && before.row().untilNanos() >= row.untilNanos()) {
        return SharedTable.Put.OUTLASTED;
      }
      if (before == null
          && rows.size() >= write.maxRows()
          && table(write.table()).values().stream()
                  .filter(each -> each.row().untilNanos() > nowNanos)
                  .count()
              >= write.maxRows()) {
        Optional<Row> soonest =
            table(write.table()).values().stream()
                .map(Change::row)
                .filter(each -> each.replaceable() && each.untilNanos() > nowNanos)
                .min(Comparator.comparingLong(Row::untilNanos));
        if (soonest.isEmpty()) {
          return SharedTable.Put.FULL;
        }
        record(new Change(write.table(), soonest.get().id(), null));
      }
      record(new Change(write.table(), row.id(), row));
      return SharedTable.Put.WRITTEN;
    }

    private Map<String, Change> table(String name) {
      return rows.subMap(name + '\n', name + (char) ('\n' + 1));
    }

    private boolean record(Change change) {
      if (change.id() == null) {
        table(change.table()).clear();
      } else {
        rows.compute(
            change.table() + '\n' + change.id(),
            (id, before) -> change.row() == null ? null : change);
      }
      return log.add(change);
    }

    @Override
    public CompletableFuture<Boolean> remove(
        String table, String id, Row unchanged, long clockMicros) {
      return call(
          () -> {
            Change before = rows.get(table + '\n' + id);
            return before != null
                && (unchanged == null || unchanged.isLike(before.row()))
                && record(new Change(table, id, null))
                && before.row().untilNanos() > nanos(clockMicros);
          });
    }

    @Override
    public CompletableFuture<?> clear(String table, long clockMicros) {
      return call(() -> record(new Change(table, null, null)));
    }

    @Override
    public CompletableFuture<Log> changesAfter(
        Position position, List<Write> first, long clockMicros) {
      return call(
          () -> {
            first.forEach(each -> write(each, nanos(clockMicros)));
            if (position.stamp() != stamp) {
              return new Log(null, new Position(log.size(), stamp));
            }
            List<Change> page = page(log.subList((int) position.number(), log.size()), clockMicros);
            return new Log(page, new Position(position.number() + page.size(), stamp));
          });
    }

    @Override
    public CompletableFuture<List<Change>> rowsAfter(Change last, long clockMicros) {
      return call(
          () ->
              page(
                  rows.tailMap(last == null ? "" : last.table() + '\n' + last.id(), false).values(),
                  clockMicros));
    }

    private List<Change> page(Collection<Change> changes, long clockMicros) {
      return changes.stream()
          .limit(PAGE)
          .map(
              each ->
                  each.row() == null
                      ? each
                      : new Change(
                          each.table(), each.id(), each.row().shifted(-nanos(clockMicros))))
          .toList();
    }
  }
}
