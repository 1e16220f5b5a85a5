package dev.slidegate.benchmarks.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.slidegate.benchmarks.harness.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.springframework.util.FileSystemUtils;

/**
 * A benchmark's own PostgreSQL on loopback, with its default settings, so each commit reaches the
 * disk.
 */
final class Postgres implements AutoCloseable {
  private static final int CONNECTIONS = 16;

  final HikariDataSource pool = new HikariDataSource();
  private final Path folder = Files.createTempDirectory("slidegate-postgres");
  private final Process server;

  Postgres() throws IOException, InterruptedException {
    folder.toFile().setWritable(true, false);
    folder.toFile().setExecutable(true, false);
    int port = Processes.freePort();
    Processes.output(command("initdb", "-D %s/data -U app -A trust".formatted(folder)));
    server =
        Processes.serve(
            port,
            command(
                "postgres",
                "-D %s/data -h 127.0.0.1 -p %d -k %s -c shared_preload_libraries=pg_stat_statements"
                    .formatted(folder, port, folder)));
    pool.setJdbcUrl("jdbc:postgresql://127.0.0.1:%d/postgres?sslmode=disable".formatted(port));
    pool.setUsername("app");
    pool.setMaximumPoolSize(CONNECTIONS);
    pool.setInitializationFailTimeout(10_000);
    run("CREATE EXTENSION pg_stat_statements");
  }

  /** Debian keeps the programs off the PATH, and they refuse to run as root. */
  private static String[] command(String program, String arguments) {
    String asUser =
        System.getProperty("user.name").equals("root")
            ? "setpriv --reuid=nobody --regid=nogroup --clear-groups "
            : "";
    return new String[] {
      "sh",
      "-c",
      "PATH=$PATH$(printf ':%s' /usr/lib/postgresql/*/bin); cd /; exec "
          + asUser
          + program
          + " "
          + arguments
    };
  }

  /** Commits a statement, and returns the number that it selects, if any. */
  long run(String sql) {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      if (!statement.execute()) {
        return 0;
      }
      try (ResultSet rows = statement.getResultSet()) {
        return rows.next() ? rows.getLong(1) : 0;
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() throws IOException {
    pool.close();
    server.destroy();
    server.onExit().join();
    FileSystemUtils.deleteRecursively(folder);
  }
}
