package dev.slidegate.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A redis-server on a free port of the loopback address. */
public final class LocalRedis implements AutoCloseable {
  private final int port;
  private final Process server;

  public LocalRedis() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    server =
        new ProcessBuilder(
                "redis-server",
                "--bind",
                "127.0.0.1",
                "--port",
                Integer.toString(port),
                "--save",
                "")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    await()
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  public int port() {
    return port;
  }

  /** Stops the process where it stands, with its connections open. */
  public void freeze() throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + server.pid()).start().waitFor())
        .isZero();
  }

  @Override
  public void close() {
    server.destroyForcibly();
  }
}
