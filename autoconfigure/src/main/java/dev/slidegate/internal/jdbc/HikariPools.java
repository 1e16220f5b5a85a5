package dev.slidegate.internal.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Loaded only if Hikari is there. */
final class HikariPools {
  private static final long CONNECTION_TIMEOUT_MILLIS = 2000;

  private HikariPools() {}

  /** A small pool with the settings of the application's, or null if that is no Hikari pool. */
  static @Nullable DataSource like(DataSource source) {
    HikariDataSource original;
    try {
      if (!source.isWrapperFor(HikariDataSource.class)) {
        return null;
      }
      original = source.unwrap(HikariDataSource.class);
    } catch (SQLException e) {
      throw new IllegalStateException("The application's DataSource cannot be unwrapped", e);
    }
    HikariConfig config = new HikariConfig();
    original.copyStateTo(config);
    config.setPoolName("slidegate");
    config.setMaximumPoolSize(JdbcBackend.MAX_CONNECTIONS);
    config.setMinimumIdle(0);
    config.setReadOnly(false);
    config.setLeakDetectionThreshold(0);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(CONNECTION_TIMEOUT_MILLIS);
    config.setValidationTimeout(CONNECTION_TIMEOUT_MILLIS / 2);
    config.setRegisterMbeans(false);
    return new HikariDataSource(config);
  }
}
