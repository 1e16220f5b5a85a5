package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.Link;
import dev.slidegate.internal.fleet.NotAppliedException;
import dev.slidegate.internal.fleet.Operation;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.text.Digests;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Daemons;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * A SQL database. Each link holds one connection for decisions and one for the shared tables, and
 * other work borrows up to two more. From a Hikari pool it takes only the settings, for a small
 * pool of its own, so that the application's keeps all its connections and cannot hold Slidegate
 * up.
 */
public final class JdbcBackend implements Backend, AutoCloseable {
  static final int MAX_CONNECTIONS = 4;

  /** A digest that no key has. */
  static final String NO_DIGEST = "0".repeat(32);

  private static final Pattern FOR_GOOD = Pattern.compile("42...|28...|3[DF]000|0A000|90040|90079");

  private final DataSource source;
  private final @Nullable Closeable ownPool;
  private final Options options;
  private final Duration lease;
  private final ThreadPoolExecutor borrowing =
      new ThreadPoolExecutor(
          MAX_CONNECTIONS - 2,
          MAX_CONNECTIONS - 2,
          5,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Daemons.named("jdbc-work"));
  private final Map<String, Long> policies = new ConcurrentHashMap<>();
  private final JdbcLedger ledger = new JdbcLedger(this);
  final Doubts doubts = new Doubts(this);

  /** {@code slidegate.jdbc}, but for the timeout. */
  public record Options(String prefix, String tablePrefix, boolean initializesSchema) {}

  /** Takes whether the source is Slidegate's alone. */
  public JdbcBackend(DataSource given, boolean dedicated, Options options, Duration lease) {
    DataSource own =
        !dedicated
                && ClassUtils.isPresent(
                    "com.zaxxer.hikari.HikariDataSource", JdbcBackend.class.getClassLoader())
            ? HikariPools.like(given)
            : null;
    this.source = own != null ? own : given;
    this.ownPool = (Closeable) own;
    this.options = options;
    this.lease = lease;
    borrowing.allowCoreThreadTimeOut(true);
  }

  @Override
  public StoreKind kind() {
    return StoreKind.JDBC;
  }

  @Override
  public Link connect() {
    Session first = session();
    try {
      Schema.ensure(first, options.tablePrefix, options.initializesSchema);
      return new JdbcLink(this, first, session());
    } catch (RuntimeException e) {
      first.close();
      throw e;
    }
  }

  @Override
  public boolean rejectsForGood(Throwable failure) {
    return NotAppliedException.root(failure) instanceof SettingException
        || sqlStates(failure).anyMatch(FOR_GOOD.asMatchPredicate());
  }

  static Stream<String> sqlStates(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .map(cause -> cause instanceof SQLException sql ? String.valueOf(sql.getSQLState()) : "");
  }

  @Override
  public JdbcLedger ledger() {
    return ledger;
  }

  @Override
  public Duration lease() {
    return lease;
  }

  private Session session() {
    return new Session(source, options.tablePrefix);
  }

  /**
   * Blocks for a transaction on a connection that it holds no longer. On this thread, a {@code
   * DataSource} could hand out that of the caller's transaction.
   */
  <T> T transact(Transaction.Work<T> work) {
    try {
      return CompletableFuture.supplyAsync(
              () -> {
                try (Session session = session()) {
                  return session.transact(work, () -> true);
                }
              },
              borrowing)
          .join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** What stands for a policy of this application in the tables, however it is spelt. */
  long policy(String name) {
    return policies.computeIfAbsent(
        name, unused -> hash(options.prefix + '\n' + Names.canonical(name)));
  }

  KeyRows.Id id(Operation operation) {
    // A probe's digest is a word.
    String digest =
        operation.digest().length() == NO_DIGEST.length()
            ? operation.digest()
            : KeyDigests.of(operation.digest());
    return KeyRows.Id.of(
        policy(operation.policy()),
        digest,
        operation.part().isEmpty() ? 0 : hash(operation.part()));
  }

  /** The first eight bytes of a SHA-256. Numbers compare alike under every collation. */
  static long hash(String text) {
    return ByteBuffer.wrap(Digests.sha256().digest(text.getBytes(StandardCharsets.UTF_8)))
        .getLong();
  }

  @Override
  public void close() {
    try {
      if (ownPool != null) {
        ownPool.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
