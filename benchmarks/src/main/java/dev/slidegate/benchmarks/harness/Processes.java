package dev.slidegate.benchmarks.harness;

import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;

/** Other programs, on loopback. */
public final class Processes {
  private Processes() {}

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Returns once the program listens on the port. */
  public static Process serve(int port, String... command)
      throws IOException, InterruptedException {
    Process server =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(new File("benchmarks/target/server-" + port + ".log"))
            .start();
    while (server.isAlive()) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return server;
      } catch (ConnectException notYet) {
        Thread.sleep(100);
      }
    }
    throw new IOException(command[0] + " ended; see benchmarks/target/server-" + port + ".log");
  }

  public static Process redis(int port, String... options)
      throws IOException, InterruptedException {
    String[] command = {"redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", ""};
    return serve(
        port, Stream.concat(Stream.of(command), Stream.of(options)).toArray(String[]::new));
  }

  public static String output(String... command) throws IOException {
    Process program = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(program.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }
}
