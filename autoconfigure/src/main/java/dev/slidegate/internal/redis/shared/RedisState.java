package dev.slidegate.internal.redis.shared;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.script.KeyNames;
import dev.slidegate.internal.table.LocalNotices;
import dev.slidegate.internal.table.Notices;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.SharedTable;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.text.KeyDigests;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;

/**
 * The state that an application's instances share through Redis. It knows keys by their digests.
 */
final class RedisState implements SharedState, AutoCloseable {
  private static final String SECRET = "label-secret";

  private final Connection redis;
  private final String prefix;
  private final TimeSource time;
  private final boolean serverClock;
  private final TableScript script;
  private final TableCopies copies;

  /** No policy's table has a name without a slash. */
  private final SharedTable general;

  /** This instance's own until Redis has given the fleet's, and kept if Redis loses that. */
  private volatile byte[] labelSecret = new byte[32];

  /** Reads the tables, or finds that it cannot yet and goes on trying in the background. */
  RedisState(Connection redis, String prefix, TimeSource time, boolean serverClock) {
    this.redis = redis;
    this.prefix = prefix;
    this.time = time;
    this.serverClock = serverClock;
    this.script = new TableScript(redis, KeyNames.own(prefix) + "{tables}", time, serverClock);
    this.copies = new TableCopies(script, time, redis::isAvailable);
    this.general = new Table("general", script, copies);
    new SecureRandom().nextBytes(labelSecret);
    general.copy().listen(id -> adoptSecret());
    copies.refresh().thenCompose(unused -> shareSecret()).exceptionally(unavailable -> null).join();
    copies.startPolling(
        () -> {
          var unused = shareSecret();
        });
  }

  private CompletableFuture<?> shareSecret() {
    String own = HexFormat.of().formatHex(labelSecret);
    return general.copy().find(SECRET) != null
        ? CompletableFuture.completedFuture(true)
        : general.put(new Row(SECRET, own, Row.FOREVER, false, SECRET, null, null), true);
  }

  private void adoptSecret() {
    Row shared = general.copy().find(SECRET);
    if (shared != null) {
      labelSecret = HexFormat.of().parseHex(shared.value());
    }
  }

  @Override
  public SharedTable table(String policy, String name) {
    return new Table(name + "/" + policy, script, copies);
  }

  @Override
  public Notices notices(String policy, MemoryAccount memory) {
    return new RedisNotices(
        redis,
        key -> KeyNames.notices(prefix, policy, id(key)),
        () -> serverClock ? -1 : time.nanos() / 1000,
        new LocalNotices(time, memory));
  }

  @Override
  public String id(String key) {
    return KeyDigests.of(key);
  }

  @Override
  public String keyOf(String id) {
    return KeyDigests.standIn(id);
  }

  @Override
  public byte[] labelSecret() {
    return labelSecret;
  }

  @Override
  public boolean isFleetWide() {
    return true;
  }

  @Override
  public void close() {
    copies.close();
  }

  /** A write reaches this instance's copy as it reaches the others': through the log. */
  private record Table(String name, TableScript script, TableCopies copies) implements SharedTable {
    @Override
    public TableCopy copy() {
      return copies.of(name);
    }

    @Override
    public CompletableFuture<Put> put(Row row, boolean onlyIfLonger) {
      return onceCopied(script.put(name, row, onlyIfLonger));
    }

    @Override
    public CompletableFuture<Boolean> remove(String id) {
      return onceCopied(script.remove(name, id));
    }

    @Override
    public CompletableFuture<?> removeIfUnchanged(Row row) {
      return onceCopied(script.removeIfUnchanged(name, row));
    }

    @Override
    public CompletableFuture<?> clear() {
      return onceCopied(script.clear(name));
    }

    @Override
    public void whenLoaded(Runnable task) {
      var unused = copies.loaded.thenRun(task);
    }

    private <T> CompletableFuture<T> onceCopied(CompletableFuture<T> write) {
      return write.thenCompose(result -> copies.refresh().thenApply(unused -> result));
    }
  }
}
