package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.text.SettingException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What differs between the databases. */
enum Dialect {
  /** A transaction that a frozen instance has left open would otherwise hold its keys for good. */
  POSTGRESQL(
      "CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000000 AS BIGINT) + 0 * (SELECT LENGTH(set_config('idle_in_transaction_session_timeout', '10s', true)))"),
  MYSQL("TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6))"),
  H2("CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP(6)) * 1000000 AS BIGINT)");

  /** The microseconds since the epoch at which the statement began. */
  final String clock;

  Dialect(String clock) {
    this.clock = clock;
  }

  static Dialect of(Connection connection) throws SQLException {
    String product = connection.getMetaData().getDatabaseProductName();
    return switch (product) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MySQL", "MariaDB" -> MYSQL;
      case "H2" -> H2;
      default ->
          throw new SettingException(
              "A policy has store: jdbc, but the database is " + product,
              "Use PostgreSQL, MySQL, MariaDB or H2, perhaps through a bean slidegateDataSource.");
    };
  }

  /**
   * Writes rows in one statement. Where a key exists, the other columns replace what is there, or
   * are added to it.
   */
  Sql upsert(
      String table, List<String> key, List<String> others, boolean adds, List<List<Object>> rows) {
    List<String> all = Stream.concat(key.stream(), others.stream()).toList();
    String columns = String.join(", ", all);
    String old = this == MYSQL ? "%s + " : "t.%s + ";
    String added =
        switch (this) {
          case POSTGRESQL -> "EXCLUDED.%s";
          case MYSQL -> "VALUES(%s)";
          case H2 -> "n.%s";
        };
    String changes =
        join(
            others,
            ", ",
            column ->
                column + " = " + (adds ? old.formatted(column) : "") + added.formatted(column));
    String values = Sql.rows(rows.size(), all.size());
    String text =
        switch (this) {
          case POSTGRESQL ->
              "INSERT INTO %s AS t (%s) VALUES %s ON CONFLICT (%s) DO UPDATE SET %s"
                  .formatted(table, columns, values, String.join(", ", key), changes);
          case MYSQL ->
              "INSERT INTO %s (%s) VALUES %s ON DUPLICATE KEY UPDATE %s"
                  .formatted(table, columns, values, changes);
          case H2 ->
              "MERGE INTO %s t USING (VALUES %s) n (%s) ON %s WHEN MATCHED THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)"
                  .formatted(
                      table,
                      typed(rows),
                      columns,
                      join(key, " AND ", column -> "t." + column + " = n." + column),
                      changes,
                      columns,
                      join(all, ", ", column -> "n." + column));
        };
    return new Sql(text, rows.stream().flatMap(List::stream).toList());
  }

  /** H2 cannot tell the types of a table that is made of parameters. */
  private static String typed(List<List<Object>> rows) {
    String row =
        rows.get(0).stream()
            .map(
                value ->
                    value instanceof byte[]
                        ? "CAST(? AS VARBINARY)"
                        : value instanceof LocalDate ? "CAST(? AS DATE)" : "CAST(? AS BIGINT)")
            .collect(Collectors.joining(", ", "(", ")"));
    return String.join(", ", Collections.nCopies(rows.size(), row));
  }

  private static String join(List<String> columns, String between, UnaryOperator<String> each) {
    return columns.stream().map(each).collect(Collectors.joining(between));
  }
}
