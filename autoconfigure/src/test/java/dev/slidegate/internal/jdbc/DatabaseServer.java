package dev.slidegate.internal.jdbc;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.support.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.h2.tools.Server;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A database of the test's own, on a free loopback port. */
public final class DatabaseServer implements AutoCloseable {
  public static final String USER = "app";

  /** Debian keeps a folder for each version. */
  private static final String[] POSTGRESQL =
      IntStream.iterate(30, version -> version > 12, version -> version - 1)
          .mapToObj("/usr/lib/postgresql/%d/bin"::formatted)
          .toArray(String[]::new);

  private final Kind kind;
  private final Path directory;
  private final int serverPort = Programs.freePort();
  public final int port;
  private final Deque<Process> processes = new ArrayDeque<>();
  private Server h2;

  /** PgBouncer stands before PostgreSQL, in transaction mode. */
  public enum Kind {
    H2,
    POSTGRESQL,
    PGBOUNCER,
    MARIADB,
    MYSQL
  }

  /** Starts it, or skips the test if it is not installed. */
  public DatabaseServer(Kind kind) throws IOException {
    this.kind = kind;
    this.port = kind == Kind.PGBOUNCER ? Programs.freePort() : serverPort;
    this.directory = Files.createTempDirectory("slidegate-sql");
    directory.toFile().setExecutable(true, false);
    directory.toFile().setWritable(true, false);
    directory.toFile().setReadable(true, false);
    Files.writeString(
        directory.resolve("init.sql"),
        "CREATE DATABASE IF NOT EXISTS app;\nCREATE USER IF NOT EXISTS app@'127.0.0.1';\nGRANT ALL ON *.* TO app@'127.0.0.1';\n");
    try {
      switch (kind) {
        case H2 -> {}
        case POSTGRESQL, PGBOUNCER ->
            finish(
                Programs.find("initdb", POSTGRESQL),
                "-D data -U app -A trust -E UTF8 --locale=C --no-sync");
        case MARIADB ->
            finish(
                Programs.find("mariadb-install-db"),
                "--no-defaults --datadir=%s/data --skip-test-db --innodb-log-file-size=16M"
                    .formatted(directory));
        case MYSQL ->
            finish(
                mysqld(),
                "--no-defaults --initialize-insecure --datadir=%s/data".formatted(directory));
      }
      start();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Debian's {@code mysqld} is MariaDB. */
  private static String mysqld() {
    String folder = System.getenv("SLIDEGATE_MYSQL_BIN");
    Programs.assume(
        folder != null, "SLIDEGATE_MYSQL_BIN does not name the folder of MySQL's mysqld");
    return Path.of(folder, "mysqld").toString();
  }

  /** A commit reaches the operating system, which outlives a killed server. */
  void start() throws IOException {
    String mysql =
        "--no-defaults --datadir=%1$s/data --port=%2$d --bind-address=127.0.0.1 --socket=%1$s/socket --init-file=%1$s/init.sql --skip-name-resolve --innodb-flush-log-at-trx-commit=2"
            .formatted(directory, port);
    switch (kind) {
      case H2 -> {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        try {
          h2 = Server.createTcpServer("-tcpPort", Integer.toString(port), "-ifNotExists").start();
        } catch (SQLException e) {
          throw new IOException(e);
        }
      }
      case POSTGRESQL, PGBOUNCER ->
          run(
              Programs.find("postgres", POSTGRESQL),
              "-D data -h 127.0.0.1 -p %d -k %s -F".formatted(serverPort, directory));
      case MARIADB ->
          run(Programs.find("mariadbd", "/usr/sbin"), mysql + " --innodb-log-file-size=16M");
      case MYSQL -> run(mysqld(), mysql + " --mysqlx=OFF --skip-log-bin --performance-schema=OFF");
    }
    if (kind == Kind.PGBOUNCER) {
      awaitServer(serverPort);
      Files.writeString(
          directory.resolve("pgbouncer.ini"),
          """
          [databases]
          postgres = host=127.0.0.1 port=%d user=app pool_size=3
          [pgbouncer]
          listen_addr = 127.0.0.1
          listen_port = %d
          unix_socket_dir =
          auth_type = any
          pool_mode = transaction
          server_round_robin = 1
          ignore_startup_parameters = extra_float_digits
          """
              .formatted(serverPort, port));
      run(Programs.find("pgbouncer", "/usr/sbin"), "pgbouncer.ini");
    }
    awaitServer(port);
  }

  private void awaitServer(int at) {
    soon()
        .untilAsserted(
            () -> {
              try (Connection connection = DriverManager.getConnection(url(at), USER, "")) {
                assertThat(connection.isValid(5)).isTrue();
              } catch (SQLException e) {
                throw new AssertionError(
                    kind == Kind.H2 ? "H2" : Files.readString(directory.resolve("log")), e);
              }
            });
  }

  /** Through a port that leads to this server. */
  public String url(int at) {
    return switch (kind) {
      case H2 -> "jdbc:h2:tcp://127.0.0.1:%d/mem:app%d;DB_CLOSE_DELAY=-1".formatted(at, port);
      case POSTGRESQL -> "jdbc:postgresql://127.0.0.1:%d/postgres?sslmode=disable".formatted(at);
      case PGBOUNCER ->
          "jdbc:postgresql://127.0.0.1:%d/postgres?sslmode=disable&prepareThreshold=0"
              .formatted(at);
      case MARIADB -> "jdbc:mariadb://127.0.0.1:%d/app".formatted(at);
      case MYSQL ->
          "jdbc:mysql://127.0.0.1:%d/app?sslMode=DISABLED&allowPublicKeyRetrieval=true"
              .formatted(at);
    };
  }

  JdbcTemplate sql() {
    return new JdbcTemplate(new DriverManagerDataSource(url(port), USER, ""));
  }

  private void finish(String program, String arguments) throws IOException {
    assertThat(run(program, arguments).onExit().join().exitValue())
        .as(Files.readString(directory.resolve("log")))
        .isZero();
  }

  /** PostgreSQL refuses to run as root, and the others ask to be told. */
  private Process run(String program, String arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(List.of(arguments.split(" ", -1)));
    if (System.getProperty("user.name").equals("root")) {
      if (kind == Kind.MARIADB || kind == Kind.MYSQL) {
        command.add("--user=root");
      } else {
        command.addAll(
            0, List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
      }
    }
    processes.push(
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(directory.resolve("log").toFile()))
            .start());
    return processes.getFirst();
  }

  /** As {@code kill -9}, for each of its processes. */
  void kill() {
    while (!processes.isEmpty()) {
      Process process = processes.pop();
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      children.forEach(ProcessHandle::destroyForcibly);
      soon().until(() -> children.stream().allMatch(child -> child.info().command().isEmpty()));
    }
  }

  @Override
  public void close() {
    kill();
    if (h2 != null) {
      h2.stop();
    }
    FileSystemUtils.deleteRecursively(directory.toFile());
  }
}
