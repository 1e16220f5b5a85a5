package dev.slidegate.internal.jdbc;

class H2Test extends DatabaseLaws {
  H2Test() {
    super(DatabaseServer.Kind.H2);
  }
}
