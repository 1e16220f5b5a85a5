package dev.slidegate.internal.redis;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Stands before a test's server, and can close a connection in place of passing on a reply. */
final class LossyProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicBoolean dropping = new AtomicBoolean();

  LossyProxy(int serverPort) throws IOException {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = listener.accept();
              Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
              threads.execute(() -> copy(client, server, () -> false));
              threads.execute(() -> copy(server, client, () -> dropping.getAndSet(false)));
            }
          } catch (IOException closed) {
            threads.shutdown();
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  void dropNextReply() {
    dropping.set(true);
  }

  boolean hasDropped() {
    return !dropping.get();
  }

  private static void copy(Socket from, Socket to, BooleanSupplier drops) {
    byte[] bytes = new byte[16_384];
    try (from;
        to) {
      int count;
      while ((count = from.getInputStream().read(bytes)) > 0 && !drops.getAsBoolean()) {
        to.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException closed) {
      // The other direction has ended the connection.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
