package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.Connection;
import dev.slidegate.support.BackendLaws;
import dev.slidegate.support.OutageLaws;
import dev.slidegate.support.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** All that the SQL store must keep, as one suite for every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DatabaseLaws extends BackendLaws {
  private final DatabaseServer.Kind kind;
  private DatabaseServer server;
  private Instance instance;

  DatabaseLaws(DatabaseServer.Kind kind) {
    this.kind = kind;
  }

  @BeforeAll
  void start() throws IOException {
    server = new DatabaseServer(kind);
    instance = new Instance(server.url(server.port), "slidegate_");
  }

  @AfterAll
  void stop() {
    if (instance != null) {
      instance.close();
    }
    if (server != null) {
      server.close();
    }
  }

  @Override
  protected Connection connection() {
    return instance.connection;
  }

  @Override
  protected boolean replaysFirstTrace() {
    return kind == DatabaseServer.Kind.POSTGRESQL || Boolean.getBoolean("store.traces");
  }

  @Override
  protected int seeds() {
    return 1;
  }

  @Override
  protected OutageLaws.Server server() {
    Relay network = new Relay(server.port);
    String tables = Instance.newTables();
    List<Instance> instances = new ArrayList<>();
    return new OutageLaws.Server() {
      @Override
      public Connection connect() {
        instances.add(new Instance(server.url(network.port()), tables, Duration.ofSeconds(5)));
        return instances.get(instances.size() - 1).connection;
      }

      @Override
      public void lose() {
        network.cut(true);
      }

      @Override
      public void recover() {
        network.cut(false);
      }

      @Override
      public void empty() {
        JdbcTemplate sql = server.sql();
        new TransactionTemplate(new DataSourceTransactionManager(sql.getDataSource()))
            .executeWithoutResult(
                unused ->
                    Stream.of("keys", "rows")
                        .forEach(table -> sql.update("DELETE FROM " + tables + table)));
      }

      @Override
      public void close() {
        instances.forEach(Instance::close);
        network.close();
      }
    };
  }

  @Nested
  class Billing extends BillingLaws {
    Billing() {
      super(server);
    }
  }

  @Nested
  class Transactions extends TransactionLaws {
    Transactions() {
      super(server);
    }
  }
}
