package dev.slidegate.support;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;

/** Stands before a test's server on loopback, as a network that can be slow or lose a reply. */
public final class Relay implements AutoCloseable {
  private static final byte[] END = {};

  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong repliesUntilDrop = new AtomicLong(-1);
  private final LongAdder bytesToServer = new LongAdder();
  private volatile long oneWayNanos;
  private volatile boolean cut;

  @SuppressWarnings("ArrayRecordComponent")
  private record Packet(byte[] bytes, long dueNanos) {}

  public Relay(int serverPort) {
    try {
      listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    threads.execute(() -> accept(serverPort));
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Bytes sent from now on take half of this in each direction, however many are under way. */
  public Relay roundTrip(Duration roundTrip) {
    oneWayNanos = roundTrip.toNanos() / 2;
    return this;
  }

  /** The next reply closes its connection in place of arriving. */
  public void dropNextReply() {
    dropReply(0);
  }

  /** The same after so many further replies. */
  public void dropReply(int after) {
    repliesUntilDrop.set(after);
  }

  /** Ends every connection, and each new one until it is called with false. */
  public void cut(boolean isCut) {
    cut = isCut;
    if (isCut) {
      sockets.forEach(this::end);
    }
  }

  public long bytesToServer() {
    return bytesToServer.sum();
  }

  public boolean hasDropped() {
    return repliesUntilDrop.get() < 0;
  }

  private void accept(int serverPort) {
    while (!listener.isClosed()) {
      Socket client = null;
      try {
        client = listener.accept();
        if (cut) {
          end(client);
          continue;
        }
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        carry(
            client,
            server,
            count -> {
              bytesToServer.add(count);
              return !cut;
            });
        carry(server, client, count -> repliesUntilDrop.getAndDecrement() != 0);
      } catch (IOException closedOrRefused) {
        end(client);
      }
    }
  }

  private void carry(Socket from, Socket to, IntPredicate passes) throws IOException {
    sockets.add(from);
    to.setTcpNoDelay(true);
    BlockingQueue<Packet> wire = new LinkedBlockingQueue<>();
    threads.execute(() -> read(from, wire, passes));
    threads.execute(() -> write(wire, to));
  }

  private void read(Socket from, BlockingQueue<Packet> wire, IntPredicate passes) {
    byte[] bytes = new byte[16_384];
    try {
      int count;
      while ((count = from.getInputStream().read(bytes)) > 0 && passes.test(count)) {
        wire.add(new Packet(Arrays.copyOf(bytes, count), System.nanoTime() + oneWayNanos));
      }
    } catch (IOException closed) {
      // The other direction has ended the connection.
    }
    wire.add(new Packet(END, 0));
  }

  private void write(BlockingQueue<Packet> wire, Socket to) {
    try {
      for (Packet packet = wire.take(); packet.bytes != END; packet = wire.take()) {
        while (packet.dueNanos - System.nanoTime() > 0) {
          LockSupport.parkNanos(packet.dueNanos - System.nanoTime());
        }
        to.getOutputStream().write(packet.bytes);
      }
    } catch (IOException | InterruptedException closed) {
      // The connection or the relay has ended.
    }
    end(to);
  }

  private void end(Closeable socket) {
    try (socket) {
      sockets.removeIf(open -> open == socket);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    end(listener);
    sockets.forEach(this::end);
    threads.shutdownNow();
  }
}
