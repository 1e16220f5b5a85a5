package dev.slidegate.support;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** What tests need to run a server of their own. */
public final class Programs {
  /** The build sends {@code System.err} to a file. */
  private static final PrintStream CONSOLE =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);

  private Programs() {}

  /** Skips a test that lacks something, and says so. In CI it fails instead. */
  public static void assume(boolean present, String need) {
    if (!present) {
      Assumptions.abort(skip(need));
    }
  }

  public static String skip(String why) {
    if (Boolean.parseBoolean(System.getenv("CI"))) {
      throw new IllegalStateException(why);
    }
    CONSOLE.println("TESTS SKIPPED: " + why);
    return why;
  }

  /**
   * The path of a program in one of some folders, or else on the PATH. Without one the test is
   * skipped.
   */
  public static String find(String name, String... folders) {
    Optional<Path> found =
        Stream.concat(
                Stream.of(folders), Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)))
            .map(folder -> Path.of(folder, name))
            .filter(Files::isExecutable)
            .findFirst();
    assume(found.isPresent(), name + " is not installed");
    return found.orElseThrow().toString();
  }

  /**
   * Below the range of outgoing connections, so the port stays free while a server is down. A Redis
   * cluster's bus is 10,000 above it.
   */
  public static int freePort() {
    return ThreadLocalRandom.current()
        .ints(12_000, 22_000)
        .filter(port -> isFree(port) && isFree(port + 10_000))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}
