package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.NotAppliedException;
import dev.slidegate.internal.text.SettingException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One connection, which is opened on first need and again after it has broken. One thread at a time
 * uses it.
 */
final class Session implements AutoCloseable {
  private static final int NETWORK_TIMEOUT_MILLIS = 15_000;

  /** Each lost race for a new row means that another instance has got on. */
  private static final int MAX_TRIES = 50;

  /** A deadlock, a duplicate key, and a lock that was not granted in time. */
  private static final Pattern CONFLICT = Pattern.compile("40...|23...|HYT00|90131");

  /** The connection or the server is gone, so that no answer says what became of a commit. */
  private static final Pattern GONE =
      Pattern.compile("null|08...|57...|58...|XX...|25P03|HY000|S1000|70100|90...");

  private final DataSource source;
  private final String tablePrefix;
  private volatile @Nullable Open open;
  private volatile boolean closed;

  private record Open(Connection connection, Dialect dialect, boolean autoCommit, int isolation) {}

  /** A commit got no answer, and may have happened. */
  static final class InDoubtException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    InDoubtException(SQLException cause) {
      super(cause);
    }
  }

  Session(DataSource source, String tablePrefix) {
    this.source = source;
    this.tablePrefix = tablePrefix;
  }

  /** Whether it has a connection that is not known to be broken. */
  boolean isOpen() {
    return open != null;
  }

  /**
   * Commits work, and tries it again after a conflict or on a connection that broke while it was
   * idle.
   *
   * @throws NotAppliedException if it was not committed
   * @throws InDoubtException if that is not known
   */
  <T> T transact(Transaction.Work<T> work, BooleanSupplier mayRepeat) {
    for (int tries = 1; ; tries++) {
      boolean wasIdle = tries == 1 && isOpen();
      boolean committing = false;
      try {
        Open own = connection();
        Transaction transaction = new Transaction(own.connection, own.dialect, tablePrefix);
        T result = work.in(transaction);
        transaction.prepareCommit();
        committing = true;
        transaction.commit();
        return result;
      } catch (SQLException e) {
        boolean conflict = CONFLICT.matcher(String.valueOf(e.getSQLState())).matches();
        boolean gone =
            !rollBack() || (!conflict && GONE.matcher(String.valueOf(e.getSQLState())).matches());
        if (gone && committing) {
          release();
          throw new InDoubtException(e);
        }
        if (!(conflict || (wasIdle && !isOpen()))
            || tries == MAX_TRIES
            || !mayRepeat.getAsBoolean()) {
          throw new NotAppliedException(e);
        }
      } catch (RuntimeException e) {
        rollBack();
        throw e instanceof SettingException ? e : new NotAppliedException(e);
      }
    }
  }

  /** Says false, and lets the connection go, if that fails. */
  private boolean rollBack() {
    Open own = open;
    try {
      if (own != null) {
        own.connection.rollback();
      }
      return own != null;
    } catch (SQLException broken) {
      release();
      return false;
    }
  }

  /** At a stricter isolation, MySQL locks the gaps between rows, and new keys would deadlock. */
  private Open connection() throws SQLException {
    Open own = open;
    if (closed) {
      throw new SQLException("The connection was closed", "08003");
    }
    if (own != null) {
      return own;
    }
    Connection connection = source.getConnection();
    try {
      own =
          new Open(
              connection,
              Dialect.of(connection),
              connection.getAutoCommit(),
              connection.getTransactionIsolation());
      connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
      if (own.isolation != Connection.TRANSACTION_READ_COMMITTED) {
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      }
      connection.setAutoCommit(false);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
    open = own;
    return own;
  }

  /** Not every pool puts a connection's settings back. */
  private void release() {
    Open own = open;
    open = null;
    if (own != null) {
      try (Connection connection = own.connection) {
        connection.rollback();
        connection.setAutoCommit(own.autoCommit);
        if (own.isolation != Connection.TRANSACTION_READ_COMMITTED) {
          connection.setTransactionIsolation(own.isolation);
        }
        connection.setNetworkTimeout(Runnable::run, 0);
      } catch (SQLException broken) {
        // Its pool finds that out too.
      }
    }
  }

  /** From any thread, has later work fail. */
  void refuse() {
    closed = true;
  }

  @Override
  public void close() {
    refuse();
    release();
  }
}
