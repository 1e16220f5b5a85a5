package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.slidegate.DailyUsage;
import dev.slidegate.Permit;
import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.support.Contexts;
import dev.slidegate.support.Rig;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcStoreAutoConfigurationTest {
  private static final String QUOTA =
      """
      spring.application.name=shop
      slidegate.jdbc.timeout=30s
      slidegate.policies.api.store=jdbc
      slidegate.policies.api.limit=3/month
      """;

  @TempDir Path folder;

  private String url() {
    return "jdbc:h2:" + folder.resolve("db");
  }

  private ApplicationContextRunner withoutDatabase(String properties) {
    return Contexts.with(properties)
        .withConfiguration(AutoConfigurations.of(JdbcStoreAutoConfiguration.class));
  }

  private ApplicationContextRunner with(String properties) {
    return withoutDatabase(properties)
        .withBean(
            "dataSource",
            HikariDataSource.class,
            () -> {
              HikariDataSource pool = new HikariDataSource();
              pool.setJdbcUrl(url());
              return pool;
            });
  }

  private static RateLimiter api(ApplicationContext context) {
    return context.getBean(WindowRegistry.class).limiter("api");
  }

  private static List<String> tables(String url) {
    return new JdbcTemplate(new DriverManagerDataSource(url))
        .queryForList(
            "SELECT LOWER(table_schema || '.' || table_name) FROM information_schema.tables WHERE table_schema <> 'INFORMATION_SCHEMA'",
            String.class);
  }

  @Test
  void aQuotaAndAPauseOutliveARestartAndAnotherPrefixHasItsOwn() {
    with(QUOTA)
        .run(
            context -> {
              assertThat(Rig.admitted(api(context), 2)).isEqualTo(2);
              api(context).pause("paused", Duration.ofDays(1));
            });
    with(QUOTA)
        .run(
            context -> {
              assertThat(Rig.admitted(api(context), 9)).isOne();
              assertThat(api(context).tryAcquire("paused").allowed()).isFalse();
            });
    with(QUOTA + "slidegate.jdbc.prefix=other")
        .run(context -> assertThat(Rig.admitted(api(context), 9)).isEqualTo(3));
  }

  @Test
  void aDatabaseThatNoPolicyUsesIsLeftAlone() {
    with("slidegate.policies.api.limit=3/1s")
        .run(context -> assertThat(Rig.admitted(api(context), 9)).isEqualTo(3));
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void theTablesGoToSlidegatesOwnDataSourceUnderTheirPrefix() {
    String own = "jdbc:h2:" + folder.resolve("own");
    new JdbcTemplate(new DriverManagerDataSource(own)).execute("CREATE SCHEMA limits");
    with(QUOTA + "slidegate.jdbc.table-prefix=limits.rl_")
        .withBean("slidegateDataSource", DataSource.class, () -> new DriverManagerDataSource(own))
        .run(context -> assertThat(Rig.admitted(api(context), 9)).isEqualTo(3));
    assertThat(tables(own))
        .containsOnly("limits.rl_keys", "limits.rl_rows", "limits.rl_usage", "limits.rl_top_ups");
    assertThat(tables(url())).isEmpty();
  }

  @Test
  void missingTablesStopTheStartUntilTheScriptHasBeenRun() {
    ApplicationContextRunner migrated = with(QUOTA + "slidegate.jdbc.initialize-schema=false");
    migrated.run(
        context ->
            assertThat(context)
                .getFailure()
                .rootCause()
                .hasMessageContainingAll("slidegate_keys", "dev/slidegate/jdbc/schema-h2.sql"));
    new ResourceDatabasePopulator(new ClassPathResource("dev/slidegate/jdbc/schema-h2.sql"))
        .execute(new DriverManagerDataSource(url()));
    migrated.run(context -> assertThat(Rig.admitted(api(context), 9)).isEqualTo(3));
  }

  @Test
  void aRefusalInMemoryGivesTheDatabasesPermitBack() {
    with(QUOTA + "slidegate.policies.brief.limit=1/1h")
        .withUserConfiguration(Both.class)
        .run(
            context -> {
              assertThat(Contexts.passing(5, () -> context.getBean(Both.class).call("k"))).isOne();
              assertThat(api(context).usage("k").rates().get(0).used()).isOne();
            });
  }

  @Test
  void aClosingContextBooksItsSettlementsBeforeItLetsTheDatabaseGo() {
    String billed =
        QUOTA.replace("3/month", "100000/month")
            + "slidegate.policies.api.show-keys=true\nslidegate.policies.api.history=9d";
    AtomicBoolean slow = new AtomicBoolean();
    withoutDatabase(billed)
        .withBean(DataSource.class, () -> withSlowCommits(slow))
        .run(
            context -> {
              List<CompletableFuture<Permit>> asked =
                  Stream.generate(() -> api(context).reserveAsync("k", 10)).limit(1500).toList();
              asked.forEach(CompletableFuture::join);
              slow.set(true);
              asked.forEach(permit -> permit.join().settle(3));
            });
    with(billed)
        .run(
            context ->
                assertThat(
                        api(context).history("k", LocalDate.MIN, LocalDate.MAX).stream()
                            .mapToLong(DailyUsage::used)
                            .sum())
                    .isEqualTo(4500));
  }

  private DataSource withSlowCommits(AtomicBoolean slow) {
    return new DelegatingDataSource(new DriverManagerDataSource(url())) {
      @Override
      public Connection getConnection() throws SQLException {
        ProxyFactory proxy = new ProxyFactory(super.getConnection());
        proxy.addAdvice(
            (MethodBeforeAdvice)
                (method, arguments, target) ->
                    Thread.sleep(slow.get() && method.getName().equals("commit") ? 80 : 0));
        return (Connection) proxy.getProxy();
      }
    };
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE", "MODE=MySQL;DATABASE_TO_UPPER=FALSE"})
  void h2ServesInPlaceOfAnotherDatabase(String mode) {
    withoutDatabase(
            QUOTA
                + "slidegate.policies.api.show-keys=true\nslidegate.policies.api.history=9d\nslidegate.policies.api.credits=true")
        .withBean(DataSource.class, () -> new DriverManagerDataSource(url() + ";" + mode))
        .run(
            context -> {
              api(context).topUp("k", 2, "a");
              api(context).override("k", "4/month", null);
              assertThat(Rig.admitted(api(context), 9)).isEqualTo(6);
              assertThat(api(context).history("k", LocalDate.MIN, LocalDate.MAX)).isNotEmpty();
              context.getBean(dev.slidegate.internal.fleet.Connection.class).link().tidy();
            });
  }

  @Test
  void aTopUpDoesNotCommitTheCallersTransaction() {
    DataSource plain = new DriverManagerDataSource(url());
    JdbcTemplate own = new JdbcTemplate(plain);
    own.execute("CREATE TABLE payments (id INT)");
    withoutDatabase(QUOTA + "slidegate.policies.api.credits=true")
        .withBean(DataSource.class, () -> new TransactionAwareDataSourceProxy(plain))
        .run(
            context -> {
              new TransactionTemplate(new DataSourceTransactionManager(plain))
                  .executeWithoutResult(
                      status -> {
                        own.update("INSERT INTO payments VALUES (1)");
                        api(context).topUp("k", 2, "a");
                        status.setRollbackOnly();
                      });
              assertThat(own.queryForList("SELECT id FROM payments")).isEmpty();
              assertThat(api(context).usage("k").credits()).isEqualTo(2);
            });
  }

  static class Both {
    @RateLimited(value = "api", key = "#user")
    @RateLimited("brief")
    public void call(String user) {}
  }

  @Test
  void aMissingDataSourceOrAWrongPasswordStopsTheStart() {
    withoutDatabase(QUOTA)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("has no DataSource"));
    assertThat(tables(url())).isEmpty();
    withoutDatabase(QUOTA)
        .withBean(DataSource.class, () -> new DriverManagerDataSource(url(), "nobody", "wrong"))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("Wrong user name or password"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      jdbc.table-prefix=x; DROP TABLE y                    | cannot start the name of a table
      policies.api.history=400d                            | show-keys
      policies.api.history=13 months                       | no number of days
      policies.api.credits=true&policies.api.store=memory  | needs store: jdbc
      policies.api.credits=true&policies.api.limit=5/1s    | no quota
      policies.api.limit=5/1s + 2 overage                  | calendar
      policies.api.limit=5 per calendar day + overage, 9/month | longest
      """)
  void aMistakeStopsTheStart(String settings, String message) {
    with(QUOTA + "slidegate." + settings.replace("&", "\nslidegate."))
        .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(message));
  }
}
