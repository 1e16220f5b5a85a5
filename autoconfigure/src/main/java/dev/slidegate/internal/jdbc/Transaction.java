package dev.slidegate.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Queries that run at once, and writes that wait for the commit, so that PostgreSQL gets them in
 * one round trip.
 */
final class Transaction {
  private final Connection connection;
  private final Dialect dialect;
  private final String tablePrefix;
  private final List<Sql> writes = new ArrayList<>();

  /** Reads one row of a result. */
  interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** What a transaction does. It may be run again, so it changes nothing else. */
  interface Work<T> {
    T in(Transaction transaction) throws SQLException;
  }

  Transaction(Connection connection, Dialect dialect, String tablePrefix) {
    this.connection = connection;
    this.dialect = dialect;
    this.tablePrefix = tablePrefix;
  }

  Dialect dialect() {
    return dialect;
  }

  <T> List<T> query(Sql query, Reader<T> reader) throws SQLException {
    try (PreparedStatement statement = prepare(query);
        ResultSet rows = statement.executeQuery()) {
      List<T> all = new ArrayList<>();
      while (rows.next()) {
        all.add(reader.read(rows));
      }
      return all;
    }
  }

  /** The database's clock, in microseconds since the epoch. */
  long micros() throws SQLException {
    return query(Sql.of("SELECT " + dialect.clock), row -> row.getLong(1)).get(0);
  }

  /** No query of this transaction sees it. */
  void write(Sql write) {
    writes.add(write);
  }

  /** Sends the writes, but for those that can travel with the commit. */
  void prepareCommit() throws SQLException {
    for (Sql write : dialect == Dialect.POSTGRESQL ? List.<Sql>of() : writes) {
      execute(write);
    }
  }

  void commit() throws SQLException {
    if (dialect == Dialect.POSTGRESQL && !writes.isEmpty()) {
      execute(
          new Sql(
              writes.stream().map(Sql::text).collect(Collectors.joining("; ", "", "; COMMIT")),
              writes.stream().flatMap(write -> write.parameters().stream()).toList()));
    }
    connection.commit();
    if (dialect == Dialect.H2 && !writes.isEmpty()) {
      // H2 would keep the commit on the heap for up to a second, where the end of the process loses
      // it.
      execute(Sql.of("CHECKPOINT"));
    }
  }

  private void execute(Sql sql) throws SQLException {
    try (PreparedStatement statement = prepare(sql)) {
      statement.execute();
    }
  }

  private PreparedStatement prepare(Sql sql) throws SQLException {
    PreparedStatement statement =
        connection.prepareStatement(sql.text().replace(Schema.DEFAULT_PREFIX, tablePrefix));
    for (int index = 0; index < sql.parameters().size(); index++) {
      statement.setObject(index + 1, sql.parameters().get(index));
    }
    return statement;
  }
}
