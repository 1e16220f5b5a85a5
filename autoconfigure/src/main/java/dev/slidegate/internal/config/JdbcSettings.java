package dev.slidegate.internal.config;

import dev.slidegate.internal.text.SettingException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * {@code slidegate.jdbc}, checked.
 *
 * @param prefix null if neither it nor the application's name is set
 */
public record JdbcSettings(
    Duration timeout, @Nullable String prefix, String tablePrefix, boolean initializesSchema) {
  /** It becomes part of statements. */
  static String tablePrefix(String text) {
    if (!text.matches("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,39}")) {
      throw new SettingException(
          "cannot start the name of a table",
          "Use up to 40 letters, digits and underscores, perhaps after a schema, as in limits.slidegate_.");
    }
    return text;
  }
}
