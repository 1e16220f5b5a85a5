package dev.slidegate.internal.redis.link;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** An application's way to Redis, through whichever link works at the moment. */
public final class Connection implements AutoCloseable {
  private static final int BULK = 512;

  /** Where each key takes one of the application's connections. */
  private static final int POOLED_BULK = 8;

  private final Probe probe;
  private final Breaker breaker;

  /** Redis is lost, so a command was not sent. */
  public static final class NotConnectedException extends Exception {
    NotConnectedException() {
      super("Redis is lost", null, false, false);
    }
  }

  /** A command's time ran out behind an overdue call, so it was not sent. */
  public static final class HeldUpException extends TimeoutException {
    HeldUpException(long timeoutNanos) {
      super("No answer to an earlier call within " + timeoutNanos / 1_000_000 + " ms");
    }
  }

  /**
   * Connects, or finds that it cannot yet and goes on trying in the background.
   *
   * @param ownKeys how the names of keys that belong to no policy start
   * @param decisions makes a command that needs all that decisions need, on keys with a given hash
   *     tag
   */
  public Connection(
      RedisConnectionFactory factory,
      Duration timeout,
      String ownKeys,
      Function<String, Command> decisions) {
    long timeoutNanos = timeout.toNanos();
    probe = new Probe(ownKeys, decisions, timeoutNanos);
    breaker =
        new Breaker(
            () -> new Batcher(Link.open(factory, probe.absentKey()), timeoutNanos),
            () -> !(factory instanceof Lifecycle client) || client.isRunning(),
            probe);
    breaker.start();
  }

  public boolean isAvailable() {
    return breaker.batcher() != null;
  }

  /** Whether one command may name keys with different hash tags. */
  public boolean isOneServer() {
    Batcher batcher = breaker.batcher();
    return batcher != null && batcher.layout() == Layout.SINGLE;
  }

  /** How many commands of background work may be submitted at once without holding decisions up. */
  public int bulk() {
    Batcher batcher = breaker.batcher();
    return batcher != null && (batcher.link().pipelines() || batcher.layout() == Layout.SINGLE)
        ? BULK
        : POOLED_BULK;
  }

  /** Never blocks. The command's reply comes or fails within the timeout. */
  public void submit(Command command) {
    Batcher batcher = breaker.batcher();
    if (batcher == null) {
      command.reply.completeExceptionally(new NotConnectedException());
      return;
    }
    var unused =
        command.reply.whenComplete(
            (reply, failure) -> {
              if (failure == null) {
                breaker.succeeded();
              } else {
                breaker.failed(batcher, command, failure);
              }
            });
    batcher.submit(command);
  }

  /**
   * Runs a script in a call of its own, in no order with others, and never blocks. The first key
   * chooses the server, so give it the same first key each time, and all keys the same hash tag.
   *
   * @return the string that the script returned, on a thread that must not be blocked. It fails at
   *     once while Redis is lost, and otherwise after two seconds or the timeout, whichever is
   *     longer. A failure does not count against decisions.
   */
  public CompletableFuture<byte[]> run(Script script, List<String> keys, List<byte[]> arguments) {
    Batcher batcher = breaker.batcher();
    return batcher == null
        ? CompletableFuture.failedFuture(new NotConnectedException())
        : batcher
            .submit(Command.alone(script, keys, arguments).patiently())
            .reply
            .thenApply(ByteBuffer::array);
  }

  /**
   * Deletes the keys that match on every server, a few at a time. It blocks, and throws if it
   * fails.
   */
  public void deleteAll(String pattern) {
    Batcher batcher = breaker.batcher();
    if (batcher == null) {
      throw new CompletionException(new NotConnectedException());
    }
    if (batcher.layout() == Layout.SLOTS) {
      batcher.link().deleteAll(pattern, probe.absentKey());
      return;
    }
    for (String route :
        batcher.layout() == Layout.PROXY
            ? probe.keyOnEachServer(batcher)
            : List.of(probe.absentKey())) {
      Scan.walk(
          pattern,
          true,
          arguments ->
              batcher
                  .submit(Command.alone(Scan.SCRIPT, List.of(route), arguments).patiently())
                  .awaitText(),
          unused -> {});
    }
  }

  /** Connects again if the application's client was stopped, and waits for that as at the start. */
  public void resume() {
    breaker.resume();
  }

  @Override
  public void close() {
    breaker.close();
  }
}
