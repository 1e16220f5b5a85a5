package dev.slidegate.internal.table;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.text.KeyDigests;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The shared state of policies in memory, whose fleet is this one instance until it restarts. */
public final class LocalState implements SharedState {
  private final TimeSource time;
  private final byte[] labelSecret = new byte[32];
  private final Map<List<String>, SharedTable> tables = new ConcurrentHashMap<>();

  public LocalState(TimeSource time) {
    this.time = time;
    new SecureRandom().nextBytes(labelSecret);
  }

  @Override
  public SharedTable table(String policy, String name, int maxRows) {
    return tables.computeIfAbsent(List.of(policy, name), unused -> newTable(time, maxRows));
  }

  /** A table that no other instance sees. */
  public static SharedTable newTable(TimeSource time, int maxRows) {
    return new Table(new TableCopy(time), maxRows);
  }

  @Override
  public String id(String key) {
    return KeyDigests.shortened(key);
  }

  @Override
  public String keyOf(String id) {
    return id;
  }

  @Override
  public byte[] labelSecret() {
    return labelSecret;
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
    public CompletableFuture<?> removeIfUnchanged(Row row) {
      copy.remove(row);
      return CompletableFuture.completedFuture(true);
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
