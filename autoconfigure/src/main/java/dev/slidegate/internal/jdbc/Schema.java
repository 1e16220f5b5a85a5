package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.NotAppliedException;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.StringUtils;

/** Slidegate's tables. Their scripts are in the jar, for those who run migrations themselves. */
final class Schema {
  static final String DEFAULT_PREFIX = "slidegate_";
  static final String FOLDER = "dev/slidegate/jdbc/";

  private static final List<String> TABLES = List.of("keys", "rows", "usage", "top_ups");
  private static final int TRIES = 5;

  private Schema() {}

  /**
   * Creates what is missing if it may, and throws otherwise. Instances that start together can fail
   * each other's statements.
   */
  static void ensure(Session session, String tablePrefix, boolean creates) {
    for (int tries = 1; ; tries++) {
      String missing =
          TABLES.stream().filter(table -> !exists(session, table)).findFirst().orElse(null);
      if (missing == null) {
        return;
      }
      Dialect dialect = session.transact(Transaction::dialect, () -> true);
      if (!creates) {
        throw new SettingException(
            "The table "
                + tablePrefix
                + missing
                + " is missing or cannot be read, and slidegate.jdbc.initialize-schema is false",
            "Run " + script(dialect) + " from Slidegate's jar, or remove that property.");
      }
      try {
        create(session, dialect, tablePrefix);
      } catch (NotAppliedException e) {
        if (tries >= TRIES) {
          throw e;
        }
      }
      if (tries > TRIES) {
        throw new SettingException(
            "The table " + tablePrefix + missing + " cannot be read",
            "Let the application's user read and write Slidegate's tables.");
      }
    }
  }

  private static boolean exists(Session session, String table) {
    try {
      return session.transact(
          transaction ->
              transaction
                  .query(Sql.of("SELECT 1 FROM slidegate_" + table + " WHERE 1 = 0"), row -> 1)
                  .isEmpty(),
          () -> true);
    } catch (NotAppliedException e) {
      if (JdbcBackend.sqlStates(e).noneMatch(state -> state.startsWith("42"))) {
        throw e;
      }
      return false;
    }
  }

  /** An index is named without the schema, which is its table's. */
  private static void create(Session session, Dialect dialect, String tablePrefix) {
    String text;
    try {
      text =
          new ClassPathResource(script(dialect), Schema.class.getClassLoader())
              .getContentAsString(StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String statements =
        text.replaceAll("--.*", "")
            .replace(
                "INDEX IF NOT EXISTS " + DEFAULT_PREFIX,
                "INDEX IF NOT EXISTS "
                    + StringUtils.unqualify(tablePrefix).toUpperCase(Locale.ROOT));
    session.transact(
        transaction -> {
          Stream.of(StringUtils.tokenizeToStringArray(statements, ";"))
              .map(Sql::of)
              .forEach(transaction::write);
          return true;
        },
        () -> true);
  }

  private static String script(Dialect dialect) {
    return FOLDER + "schema-" + Names.of(dialect) + ".sql";
  }
}
