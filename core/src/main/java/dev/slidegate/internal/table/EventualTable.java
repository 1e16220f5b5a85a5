package dev.slidegate.internal.table;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.store.StoreWriteException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shared table whose rows can also hold here at once, and be shared as soon as the store takes
 * them.
 */
public final class EventualTable {
  private final SharedTable shared;
  private final SharedTable unconfirmed;

  /** The rows that are on their way to the store. Guarded by this. */
  private final Map<String, CompletableFuture<?>> sharing = new HashMap<>();

  public EventualTable(SharedTable shared, TimeSource time, int maxRows) {
    this.shared = shared;
    this.unconfirmed = LocalState.newTable(time, maxRows);
  }

  /** Starts to follow the table. */
  public void start(Runnable onChange) {
    shared
        .copy()
        .listen(
            id -> {
              // A write that timed out may have arrived, and repeating it could undo a later
              // removal.
              Row own = unconfirmed.copy().find(id);
              Row stored = shared.copy().find(id);
              if (own != null && stored != null && stored.untilNanos() >= own.untilNanos()) {
                unconfirmed.copy().remove(own);
              }
              onChange.run();
            });
    unconfirmed.copy().listen(id -> onChange.run());
  }

  public SharedTable shared() {
    return shared;
  }

  public boolean isEmpty() {
    // A row moves from the first to the second, so it is missed in neither.
    return unconfirmed.copy().isEmpty() && shared.copy().isEmpty();
  }

  /** The row with this id that ends last. */
  public @Nullable Row find(String id) {
    Row own = unconfirmed.copy().find(id);
    Row stored = shared.copy().find(id);
    return own == null || (stored != null && stored.untilNanos() >= own.untilNanos())
        ? stored
        : own;
  }

  /**
   * Writes a row without blocking or failing, unless one with its id ends no sooner. Says whether
   * it did.
   */
  public boolean putNow(Row row) {
    Row before = find(row.id());
    boolean longer =
        (before == null || before.untilNanos() < row.untilNanos())
            && unconfirmed.put(row, true).join() == SharedTable.Put.WRITTEN;
    if (longer) {
      share(row);
    }
    return longer;
  }

  private void share(Row row) {
    CompletableFuture<Object> done = new CompletableFuture<>();
    synchronized (this) {
      if (!row.equals(unconfirmed.copy().find(row.id()))
          || sharing.putIfAbsent(row.id(), done) != null) {
        return;
      }
    }
    var unused =
        shared
            .put(row, true)
            .whenComplete(
                (put, failure) -> {
                  if (failure == null && put != SharedTable.Put.FULL) {
                    unconfirmed.copy().remove(row);
                  }
                  synchronized (this) {
                    sharing.remove(row.id());
                  }
                  done.complete(row);
                });
  }

  /**
   * Blocks, and says whether there was such a row. No earlier write of this instance brings it
   * back.
   */
  public boolean remove(String id) {
    Row own = unconfirmed.copy().find(id);
    unconfirmed.copy().remove(id);
    awaitSharing();
    try {
      return StoreWriteException.confirmed(shared.remove(id)) || own != null;
    } catch (StoreWriteException e) {
      if (own != null && !e.mayTakeEffect()) {
        putNow(own);
      }
      throw e;
    }
  }

  /** Blocks. */
  public void clear() {
    unconfirmed.copy().replaceAll(Map.of());
    awaitSharing();
    StoreWriteException.confirmed(shared.clear());
  }

  private void awaitSharing() {
    List<CompletableFuture<?>> underWay;
    synchronized (this) {
      underWay = List.copyOf(sharing.values());
    }
    underWay.forEach(CompletableFuture::join);
  }

  public List<Row> rows() {
    Map<String, Row> all = new LinkedHashMap<>();
    Stream.concat(shared.copy().rows().stream(), unconfirmed.copy().rows().stream())
        .forEach(
            row ->
                all.merge(
                    row.id(),
                    row,
                    BinaryOperator.maxBy(Comparator.comparingLong(Row::untilNanos))));
    return List.copyOf(all.values());
  }

  public void sweep() {
    shared.copy().sweep();
    unconfirmed.copy().rows().forEach(this::share);
  }
}
