package dev.slidegate.benchmarks.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Stands before a server on loopback, and delays all bytes by half a round trip each way. */
public final class SlowNetwork implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService readers = Executors.newCachedThreadPool();
  private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
  private final long oneWayNanos;

  public SlowNetwork(int serverPort, Duration roundTrip) throws IOException {
    oneWayNanos = roundTrip.toNanos() / 2;
    readers.execute(() -> accept(serverPort));
  }

  public int port() {
    return listener.getLocalPort();
  }

  private void accept(int serverPort) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        readers.execute(() -> carry(client, server));
        readers.execute(() -> carry(server, client));
      }
    } catch (IOException closed) {
      // The benchmark is over.
    }
  }

  private void carry(Socket from, Socket to) {
    try (to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[65_536];
      for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
        byte[] packet = Arrays.copyOf(buffer, count);
        var unused = writer.schedule(() -> write(packet, to), oneWayNanos, TimeUnit.NANOSECONDS);
      }
    } catch (IOException closed) {
      // The other direction has ended the connection.
    }
  }

  private static void write(byte[] packet, Socket to) {
    try {
      to.getOutputStream().write(packet);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    readers.shutdown();
    writer.shutdownNow();
  }
}
