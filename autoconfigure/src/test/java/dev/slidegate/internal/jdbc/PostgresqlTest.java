package dev.slidegate.internal.jdbc;

class PostgresqlTest extends DatabaseLaws {
  PostgresqlTest() {
    super(DatabaseServer.Kind.POSTGRESQL);
  }
}
