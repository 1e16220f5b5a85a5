package dev.slidegate.internal.redis.shared;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.table.Row;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Daemons;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/*
 * This instance's copies of all shared tables. One thread asks Redis four times a second for the
 * changes since it last asked. That works through any proxy, needs no command beyond those of
 * decisions, and costs a decision nothing. If the log no longer has its place, as after a long
 * outage, a failover or a flush, it reads all rows afresh. Until that is done, the old ones hold.
 */
final class TableCopies implements AutoCloseable {
  private static final long POLL_MILLIS = 250;

  private final TableScript script;
  private final TimeSource time;
  private final BooleanSupplier connected;
  private final RecurringWarning failed = new RecurringWarning(TableCopies.class, System::nanoTime);
  private final Map<String, TableCopy> byName = new ConcurrentHashMap<>();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(1, Daemons.named("redis-tables"));
  private final AtomicReference<@Nullable CompletableFuture<Void>> nextRefresh =
      new AtomicReference<>();

  /** Done once every copy has been complete. */
  final CompletableFuture<Void> loaded = new CompletableFuture<>();

  private byte[] place = new byte[TableScript.PLACE_BYTES];

  TableCopies(TableScript script, TimeSource time, BooleanSupplier connected) {
    this.script = script;
    this.time = time;
    this.connected = connected;
  }

  /** Runs a task after each poll that succeeds. */
  void startPolling(Runnable afterPoll) {
    var unused =
        thread.scheduleWithFixedDelay(
            () -> poll(afterPoll), POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
  }

  private void poll(Runnable afterPoll) {
    try {
      if (connected.getAsBoolean()) {
        catchUp();
        afterPoll.run();
      }
    } catch (RuntimeException e) {
      if (connected.getAsBoolean() && !thread.isShutdown()) {
        failed.log(
            "Could not read overrides, pauses, bans and fleet changes from Redis, so those already known stay in force. Cause: "
                + SettingException.quote(NestedExceptionUtils.getMostSpecificCause(e))
                + ".",
            null);
      }
    }
  }

  TableCopy of(String table) {
    return byName.computeIfAbsent(table, unused -> new TableCopy(time));
  }

  /**
   * Completes when the copies have all that Redis has now. Callers who come together share a read.
   */
  CompletableFuture<Void> refresh() {
    CompletableFuture<Void> own = new CompletableFuture<>();
    CompletableFuture<Void> planned = nextRefresh.compareAndExchange(null, own);
    if (planned != null) {
      return planned;
    }
    try {
      thread.execute(() -> runRefresh(own));
    } catch (RejectedExecutionException closed) {
      own.completeExceptionally(closed);
    }
    return own;
  }

  private void runRefresh(CompletableFuture<Void> result) {
    nextRefresh.set(null);
    try {
      catchUp();
      result.complete(null);
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
  }

  private void catchUp() {
    for (boolean more = true; more; ) {
      TableScript.Log log = script.changesAfter(place).join();
      List<TableScript.Change> changes = log.changes();
      if (changes == null) {
        reload();
      } else {
        changes.forEach(this::apply);
      }
      place = log.place();
      more = changes == null || changes.size() == TableScript.PAGE;
    }
    loaded.complete(null);
  }

  /** Rows that change meanwhile are in the log after the place from which this started. */
  private void reload() {
    Map<String, Map<String, Row>> tables = new HashMap<>();
    List<TableScript.Change> page = List.of();
    do {
      page = script.rowsAfter(page.isEmpty() ? null : page.get(page.size() - 1)).join();
      for (TableScript.Change each : page) {
        Row row = Objects.requireNonNull(each.row());
        tables.computeIfAbsent(each.table(), unused -> new HashMap<>()).put(row.id(), row);
      }
    } while (page.size() == TableScript.PAGE);
    tables.keySet().forEach(this::of);
    byName.forEach((name, copy) -> copy.replaceAll(tables.getOrDefault(name, Map.of())));
  }

  private void apply(TableScript.Change change) {
    TableCopy copy = of(change.table());
    if (change.row() != null) {
      copy.put(change.row());
      copy.sweep(); // No policy of this instance may be looking after the table.
    } else if (change.id() != null) {
      copy.remove(change.id());
    } else {
      copy.replaceAll(Map.of());
    }
  }

  /** Refreshes that are already planned still end. */
  @Override
  public void close() {
    thread.shutdown();
  }
}
