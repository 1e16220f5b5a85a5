package dev.slidegate.waysin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.ConnectionFactory;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Debian's RabbitMQ on loopback, with a port mapper and a folder of its own. */
final class RabbitServer implements AutoCloseable {
  private static final Path PROGRAM = Path.of("/usr/lib/rabbitmq/bin/rabbitmq-server");

  final ConnectionFactory clients = new ConnectionFactory();
  private final Process portMapper;
  private final Process server;

  /** Skips the tests where there is no server to start, and says so. In CI it fails instead. */
  static void assumeInstalled() {
    if (!Files.isExecutable(PROGRAM)) {
      String why = "RABBITMQ TESTS SKIPPED: " + PROGRAM + " is not installed";
      assertThat(Boolean.parseBoolean(System.getenv("CI"))).as(why).isFalse();
      // The build sends System.err to a file.
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8).println(why);
      Assumptions.abort(why);
    }
  }

  RabbitServer(Path folder) throws IOException {
    clients.setHost("127.0.0.1");
    clients.setPort(Application.freePort());
    String mapperPort = Integer.toString(Application.freePort());
    portMapper = new ProcessBuilder("epmd", "-address", "127.0.0.1", "-port", mapperPort).start();
    Files.writeString(
        folder.resolve("rabbitmq.conf"), "listeners.tcp.1 = 127.0.0.1:" + clients.getPort() + "\n");
    ProcessBuilder builder =
        new ProcessBuilder(PROGRAM.toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output").toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME", folder.toString(),
                "ERL_EPMD_PORT", mapperPort,
                "ERL_EPMD_ADDRESS", "127.0.0.1",
                "RABBITMQ_NODENAME", "slidegate@localhost",
                "RABBITMQ_DIST_PORT", Integer.toString(Application.freePort()),
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                    "-kernel inet_dist_use_interface {127,0,0,1}",
                "RABBITMQ_CONFIG_FILE", folder.resolve("rabbitmq.conf").toString(),
                "RABBITMQ_ENABLED_PLUGINS_FILE", folder.resolve("plugins").toString(),
                "RABBITMQ_MNESIA_BASE", folder.resolve("data").toString(),
                "RABBITMQ_LOG_BASE", folder.resolve("log").toString()));
    server = builder.start();
  }

  void awaitReady() {
    Application.soon()
        .pollInterval(Duration.ofMillis(200))
        .ignoreExceptions()
        .untilAsserted(() -> clients.newConnection().close());
  }

  @Override
  public void close() {
    List<ProcessHandle> all =
        Stream.concat(server.descendants(), Stream.of(server.toHandle(), portMapper.toHandle()))
            .toList();
    all.forEach(ProcessHandle::destroyForcibly);
    server.onExit().join();
  }
}
