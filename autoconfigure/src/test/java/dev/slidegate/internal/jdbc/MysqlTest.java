package dev.slidegate.internal.jdbc;

class MysqlTest extends DatabaseLaws {
  MysqlTest() {
    super(DatabaseServer.Kind.MYSQL);
  }
}
