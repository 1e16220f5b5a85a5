package dev.slidegate.internal.table;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.text.Fingerprinter;
import dev.slidegate.internal.text.KeyDigests;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/**
 * The shared state of policies in memory, whose fleet is this one instance. Tables know a key by
 * its fingerprint, so none is in clear where they are stored.
 */
public final class LocalState implements SharedState {
  private final DataDirectory directory;
  private final Fingerprinter prints;
  private final BiFunction<String, String, TableCopy> copies;
  private final Map<List<String>, SharedTable> tables = new ConcurrentHashMap<>();

  /** With tables that start empty. */
  public LocalState(TimeSource time) {
    this(DataDirectory.none(time), (policy, name) -> new TableCopy(time));
  }

  /** With the rows that a function gives for a policy and the name of a table. */
  public LocalState(DataDirectory directory, BiFunction<String, String, TableCopy> copies) {
    this.directory = directory;
    this.prints = new Fingerprinter(directory.secret());
    this.copies = copies;
  }

  /** What the policies' stores must know keys by. */
  public Fingerprinter prints() {
    return prints;
  }

  @Override
  public SharedTable table(String policy, String name, int maxRows) {
    return tables.computeIfAbsent(
        List.of(policy, name), unused -> new Table(copies.apply(policy, name), maxRows));
  }

  /** A table that no other instance sees. */
  public static SharedTable newTable(TimeSource time, int maxRows) {
    return new Table(new TableCopy(time), maxRows);
  }

  @Override
  public String id(String key) {
    return prints.text(key);
  }

  @Override
  public String keyOf(String id) {
    return KeyDigests.standIn(id);
  }

  @Override
  public byte[] labelSecret() {
    return directory.secret();
  }

  @Override
  public boolean outlivesRestart() {
    return directory.isKeeping();
  }

  @Override
  public boolean isFleetWide() {
    return false;
  }

  private record Table(TableCopy copy, int maxRows) implements SharedTable {
    @Override
    public CompletableFuture<Put> put(Row row, boolean onlyIfLonger) {
      synchronized (copy) {
        Row before = copy.find(row.id());
        if (before != null && onlyIfLonger && before.untilNanos() >= row.untilNanos()) {
          return CompletableFuture.completedFuture(Put.OUTLASTED);
        }
        if (before == null && !copy.makeRoom(maxRows)) {
          return CompletableFuture.completedFuture(Put.FULL);
        }
        copy.put(row);
        return CompletableFuture.completedFuture(Put.WRITTEN);
      }
    }

    @Override
    public CompletableFuture<Boolean> remove(String id) {
      return CompletableFuture.completedFuture(copy.remove(id));
    }

    @Override
    public CompletableFuture<Put> putIfUnchanged(Row row, Row unchanged) {
      synchronized (copy) {
        return unchanged.isLike(Objects.requireNonNullElse(copy.find(row.id()), Row.NONE))
            ? put(row, false)
            : CompletableFuture.completedFuture(Put.CHANGED);
      }
    }

    @Override
    public CompletableFuture<Boolean> removeIfUnchanged(Row row) {
      return CompletableFuture.completedFuture(copy.remove(row));
    }

    @Override
    public CompletableFuture<?> clear() {
      copy.replaceAll(Map.of());
      return CompletableFuture.completedFuture(true);
    }

    @Override
    public void whenLoaded(Runnable task) {
      task.run();
    }
  }
}
