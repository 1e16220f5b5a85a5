package dev.slidegate.internal.jdbc;

import java.util.Collections;
import java.util.List;

/**
 * A statement and its parameters. In its text, {@code slidegate_} stands for the tables' prefix.
 */
record Sql(String text, List<Object> parameters) {
  static Sql of(String text, Object... parameters) {
    return new Sql(text, List.of(parameters));
  }

  /** So many rows of so many question marks, each row in parentheses. */
  static String rows(int rows, int columns) {
    return String.join(
        ", ",
        Collections.nCopies(
            rows, "(" + String.join(", ", Collections.nCopies(columns, "?")) + ")"));
  }
}
