package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.Action;
import dev.slidegate.internal.fleet.KeyState;
import dev.slidegate.internal.fleet.Ledger;
import dev.slidegate.internal.fleet.Link;
import dev.slidegate.internal.fleet.NotAppliedException;
import dev.slidegate.internal.fleet.Operation;
import dev.slidegate.internal.fleet.Reply;
import dev.slidegate.internal.fleet.Rows;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.time.Daemons;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Runs each batch as one transaction, on a thread of its own, so no caller's transaction has any
 * say in it.
 */
final class JdbcLink implements Link {
  private static final int PAGE = 500;
  private static final long MARKER_MICROS = TimeUnit.DAYS.toMicros(7);

  /** Rows expire by the database's clock, which a test's clock does not move. */
  private static final long TEST_GRACE_MICROS = TimeUnit.HOURS.toMicros(1);

  private final JdbcBackend database;
  private final Session decisions;
  private final Session tables;
  private final ExecutorService deciding =
      Executors.newSingleThreadExecutor(Daemons.named("jdbc-decide"));
  private final ExecutorService reading =
      Executors.newSingleThreadExecutor(Daemons.named("jdbc-rows"));
  private final JdbcRows rows;

  /** This link's row for {@link Doubts}. */
  private final KeyRows.Id marker =
      KeyRows.Id.of(0, KeyDigests.of(UUID.randomUUID().toString()), 0);

  private long batches;
  private volatile boolean lost;

  /** A batch's replies, and whether it changed anything. */
  private record Applied(List<Reply> replies, boolean changed) {}

  JdbcLink(JdbcBackend database, Session decisions, Session tables) {
    this.database = database;
    this.decisions = decisions;
    this.tables = tables;
    this.rows = new JdbcRows(database.policy(""), this::onTables);
  }

  @Override
  public CompletableFuture<List<Reply>> apply(
      List<List<Operation>> groups, BooleanSupplier mayRepeat) {
    CompletableFuture<List<Reply>> outcome = new CompletableFuture<>();
    try {
      deciding.execute(() -> decide(groups, mayRepeat, outcome));
    } catch (RejectedExecutionException closed) {
      outcome.completeExceptionally(new NotAppliedException(closed));
    }
    return outcome;
  }

  private void decide(
      List<List<Operation>> groups,
      BooleanSupplier mayRepeat,
      CompletableFuture<List<Reply>> outcome) {
    byte[] number = ByteBuffer.allocate(Long.BYTES).putLong(++batches).array();
    AtomicReference<Applied> latest = new AtomicReference<>();
    try {
      outcome.complete(
          decisions.transact(
              transaction -> {
                latest.set(decide(transaction, groups, number));
                return Objects.requireNonNull(latest.get()).replies;
              },
              mayRepeat));
    } catch (Session.InDoubtException e) {
      lose();
      Applied applied = Objects.requireNonNull(latest.get());
      if (applied.changed) {
        database.doubts.add(marker, number, applied.replies, outcome);
      } else {
        outcome.complete(applied.replies);
      }
    } catch (RuntimeException e) {
      if (!decisions.isOpen()) {
        lose();
      }
      outcome.completeExceptionally(e);
    }
  }

  /** Later batches fail at once, and do not each wait for a connection. */
  private void lose() {
    lost = true;
    decisions.refuse();
  }

  private Applied decide(Transaction transaction, List<List<Operation>> groups, byte[] number)
      throws SQLException {
    Map<KeyRows.Id, Operation> named = new HashMap<>();
    IdentityHashMap<Operation, KeyRows.Id> ids = new IdentityHashMap<>();
    groups.forEach(
        group ->
            group.forEach(
                operation -> named.put(ids.computeIfAbsent(operation, database::id), operation)));
    KeyRows locked =
        new KeyRows(
            transaction, Stream.concat(named.keySet().stream(), Stream.of(marker)).toList());
    Map<KeyRows.Id, KeyState> states = new HashMap<>();
    List<Reply> replies =
        KeyState.apply(
            groups,
            operation ->
                states.computeIfAbsent(
                    Objects.requireNonNull(ids.get(operation)),
                    id -> {
                      KeyState state = locked.state(id);
                      return state == null && operation.action() instanceof Action.Reset
                          ? new KeyState()
                          : state;
                    }),
            1000 * locked.nowMicros(),
            database.lease());
    Map<Long, List<Ledger.Day>> booked = new TreeMap<>();
    states.forEach(
        (id, state) -> {
          Operation operation = Objects.requireNonNull(named.get(id));
          if (state.isChanged()) {
            locked.put(
                id,
                state,
                operation.clockMicros() == StoreClock.OWN_MICROS ? 0 : TEST_GRACE_MICROS);
          }
          if (!state.booked().isEmpty()) {
            booked
                .computeIfAbsent(database.policy(operation.policy()), policy -> new ArrayList<>())
                .addAll(state.booked());
          }
        });
    if (locked.isChanged()) {
      locked.put(marker, number, locked.nowMicros() + MARKER_MICROS);
      locked.write();
      JdbcLedger.book(transaction, booked);
    }
    return new Applied(replies, locked.isChanged());
  }

  private <T> CompletableFuture<T> onTables(Transaction.Work<T> work) {
    try {
      return CompletableFuture.supplyAsync(() -> tables.transact(work, () -> true), reading);
    } catch (RejectedExecutionException closed) {
      return CompletableFuture.failedFuture(new NotAppliedException(closed));
    }
  }

  @Override
  public Rows rows() {
    return rows;
  }

  /** A policy's time of reset is that of a key which no caller has. */
  private KeyRows.Id wholePolicy(String policy) {
    return KeyRows.Id.of(database.policy(policy), JdbcBackend.NO_DIGEST, 0);
  }

  @Override
  public CompletableFuture<Long> resetMicros(String policy) {
    return onTables(
        transaction -> {
          KeyState state =
              new KeyRows(transaction, List.of(wholePolicy(policy))).state(wholePolicy(policy));
          return state == null ? -1 : Math.max(-1, state.resetNanos() / 1000);
        });
  }

  @Override
  public void resetAll(String policy, long clockMicros, long rememberNanos) {
    KeyRows.Id first = wholePolicy(policy);
    database.transact(
        transaction -> reset(transaction, List.of(first), clockMicros, rememberNanos));
    byte[] end = KeyRows.Id.of(database.policy(policy), "f".repeat(32), -1).bytes();
    try {
      for (List<KeyRows.Id> page = List.of(first); !page.isEmpty(); ) {
        Sql next =
            Sql.of(
                "SELECT id FROM slidegate_keys WHERE id > ? AND id <= ? ORDER BY id LIMIT " + PAGE,
                page.get(page.size() - 1).bytes(),
                end);
        page =
            database.transact(
                transaction ->
                    reset(
                        transaction,
                        transaction.query(next, row -> KeyRows.Id.of(row.getBytes(1))),
                        clockMicros,
                        0));
      }
      database.ledger().clear(policy);
    } catch (NotAppliedException e) {
      // Some keys are reset, whatever became of the last transaction.
      throw new IllegalStateException(NotAppliedException.root(e));
    }
  }

  private static List<KeyRows.Id> reset(
      Transaction transaction, List<KeyRows.Id> ids, long clockMicros, long rememberNanos)
      throws SQLException {
    if (!ids.isEmpty()) {
      KeyRows locked = new KeyRows(transaction, ids);
      for (KeyRows.Id id : ids) {
        KeyState state = Objects.requireNonNullElseGet(locked.state(id), KeyState::new);
        state.clearAccount();
        state.reset(
            1000 * (clockMicros == StoreClock.OWN_MICROS ? locked.nowMicros() : clockMicros),
            rememberNanos);
        locked.put(id, state, clockMicros == StoreClock.OWN_MICROS ? 0 : TEST_GRACE_MICROS);
      }
      locked.write();
    }
    return ids;
  }

  @Override
  public Duration tidyEvery() {
    return Duration.ofSeconds(30);
  }

  @Override
  public void tidy() {
    tidy(database.transact(Transaction::micros));
  }

  /** In small transactions, which pass over the rows that a decision holds. */
  void tidy(long nowMicros) {
    for (int found = PAGE; found == PAGE && !deciding.isShutdown(); ) {
      found =
          database.transact(
              transaction -> {
                List<Object> ids =
                    transaction.query(
                        Sql.of(
                            "SELECT id FROM slidegate_keys WHERE expires < ? LIMIT "
                                + PAGE
                                + " FOR UPDATE SKIP LOCKED",
                            nowMicros),
                        row -> row.getBytes(1));
                if (!ids.isEmpty()) {
                  transaction.write(
                      new Sql(
                          "DELETE FROM slidegate_keys WHERE id IN " + Sql.rows(1, ids.size()),
                          ids));
                }
                return ids.size();
              });
    }
    database.transact(transaction -> rows.tidy(transaction, nowMicros));
    database.ledger().tidy(nowMicros);
  }

  @Override
  public void adapt() {
    database.doubts.resolve();
  }

  @Override
  public boolean isConnected() {
    return !lost;
  }

  /** A statement that is under way ends by itself, so that what it did is known. */
  @Override
  public void close() {
    decisions.refuse();
    tables.refuse();
    deciding.execute(decisions::close);
    reading.execute(tables::close);
    deciding.shutdown();
    reading.shutdown();
  }
}
