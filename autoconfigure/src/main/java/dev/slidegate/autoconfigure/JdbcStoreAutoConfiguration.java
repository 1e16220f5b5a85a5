package dev.slidegate.autoconfigure;

import dev.slidegate.internal.config.JdbcSettings;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.fleet.Backend;
import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.internal.jdbc.JdbcBackend;
import dev.slidegate.internal.text.SettingException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;

/**
 * Offers the SQL store on the application's {@link DataSource}, or on the bean {@code
 * slidegateDataSource}.
 */
@AutoConfiguration(after = SlidegateAutoConfiguration.class)
@ConditionalOnClass(DataSource.class)
@ConditionalOnBean(Settings.class)
@ImportRuntimeHints(JdbcStoreAutoConfiguration.Hints.class)
final class JdbcStoreAutoConfiguration {
  private static final String DEDICATED = "slidegateDataSource";

  /**
   * Lazy, because a database is no sign that any policy uses it. The tables may come from a
   * migration.
   */
  @Bean
  @Lazy
  @DependsOnDatabaseInitialization
  JdbcBackend slidegateDatabase(
      Settings settings, ObjectProvider<DataSource> sources, ApplicationContext context) {
    boolean dedicated = context.containsBean(DEDICATED);
    DataSource source =
        dedicated ? context.getBean(DEDICATED, DataSource.class) : sources.getIfUnique();
    if (source == null) {
      throw sources.stream().findAny().isEmpty()
          ? new SettingException(
              "A policy has store: jdbc, but the application has no DataSource",
              "Add spring-boot-starter-jdbc and a driver, and set spring.datasource.url.")
          : new SettingException(
              "A policy has store: jdbc, but the application has several DataSource beans",
              "Name Slidegate's " + DEDICATED + ", or mark one as @Primary.");
    }
    JdbcSettings jdbc = settings.jdbc();
    String prefix = jdbc.prefix();
    if (prefix == null) {
      throw new SettingException(
          "A policy has store: jdbc, but nothing tells this application's keys from another's",
          "Set spring.application.name or slidegate.jdbc.prefix.");
    }
    return new JdbcBackend(
        source,
        dedicated,
        new JdbcBackend.Options(prefix, jdbc.tablePrefix(), jdbc.initializesSchema()),
        Backend.LEASE);
  }

  @Bean(SlidegateAutoConfiguration.JDBC)
  @Lazy
  Connection slidegateJdbc(JdbcBackend database, Settings settings) {
    return new Connection(database, settings.jdbc().timeout());
  }

  static final class Hints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
      hints.resources().registerPattern("dev/slidegate/jdbc/*.sql");
      // Looked up by name, and copied field by field.
      hints.reflection().registerTypeIfPresent(classLoader, "com.zaxxer.hikari.HikariDataSource");
    }
  }
}
