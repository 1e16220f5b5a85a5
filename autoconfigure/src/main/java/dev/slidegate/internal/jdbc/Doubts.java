package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.NotAppliedException;
import dev.slidegate.internal.fleet.Reply;
import dev.slidegate.internal.time.Daemons;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Batches whose commit got no answer. Each link writes the number of its batch to a row of its own
 * in the same transaction, so once the database is back, that row tells whether the batch happened.
 * Its calls are then counted exactly once.
 */
final class Doubts {
  private final JdbcBackend database;
  private final Queue<Doubt> open = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean resolving = new AtomicBoolean();

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Doubt(
      KeyRows.Id marker,
      byte[] number,
      List<Reply> replies,
      CompletableFuture<List<Reply>> outcome) {}

  Doubts(JdbcBackend database) {
    this.database = database;
  }

  /** The link must write no further batch. */
  void add(
      KeyRows.Id marker,
      byte[] number,
      List<Reply> replies,
      CompletableFuture<List<Reply>> outcome) {
    open.add(new Doubt(marker, number, replies, outcome));
  }

  /** Does not block. Locking the row waits for a transaction that is still under way. */
  void resolve() {
    if (!open.isEmpty() && !resolving.getAndSet(true)) {
      Daemons.named("jdbc-doubts")
          .newThread(
              () -> {
                try {
                  open.removeIf(this::resolve);
                } finally {
                  resolving.set(false);
                }
              })
          .start();
    }
  }

  private boolean resolve(Doubt doubt) {
    byte[] stored;
    try {
      stored =
          database.transact(
              transaction -> new KeyRows(transaction, List.of(doubt.marker)).bytes(doubt.marker));
    } catch (RuntimeException stillLost) {
      return false;
    }
    if (Arrays.equals(stored, doubt.number)) {
      doubt.outcome.complete(doubt.replies);
    } else {
      doubt.outcome.completeExceptionally(
          new NotAppliedException(new SQLException("The commit was lost")));
    }
    return true;
  }
}
