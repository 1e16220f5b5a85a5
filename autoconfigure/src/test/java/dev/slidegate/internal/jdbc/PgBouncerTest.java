package dev.slidegate.internal.jdbc;

class PgBouncerTest extends DatabaseLaws {
  PgBouncerTest() {
    super(DatabaseServer.Kind.PGBOUNCER);
  }
}
