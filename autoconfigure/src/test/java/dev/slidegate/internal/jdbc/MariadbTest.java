package dev.slidegate.internal.jdbc;

class MariadbTest extends DatabaseLaws {
  MariadbTest() {
    super(DatabaseServer.Kind.MARIADB);
  }
}
