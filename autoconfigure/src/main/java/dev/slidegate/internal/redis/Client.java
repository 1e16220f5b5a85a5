package dev.slidegate.internal.redis;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/** A way to reach Redis that never blocks a decision. It is replaced, not repaired. */
interface Client {

  /** Connects, which may take as long as the client's own timeouts. */
  static Client open(RedisConnectionFactory factory, String absentKey) {
    boolean lettuce =
        ClassUtils.isPresent("io.lettuce.core.RedisClient", Client.class.getClassLoader());
    Client own = lettuce ? LettuceClient.open(factory, absentKey) : null;
    return own != null ? own : new PooledClient(factory);
  }

  /** Names the script by its hash, unless the server needs its text. */
  CompletableFuture<byte[]> run(Script script, boolean withText, byte[][] keys, byte[][] arguments);

  /** Sends the text if the server lacks it, and a second try is allowed. */
  default CompletableFuture<byte[]> run(
      Script script, byte[][] keys, byte[][] arguments, BooleanSupplier mayRepeat) {
    return run(script, false, keys, arguments)
        .exceptionallyCompose(
            failure ->
                RedisErrors.has("NOSCRIPT", failure) && mayRepeat.getAsBoolean()
                    ? run(script, true, keys, arguments)
                    : CompletableFuture.failedFuture(failure));
  }

  /** The first key chooses the server. */
  default CompletableFuture<byte[]> run(Script script, List<String> keys, List<byte[]> arguments) {
    return run(
            script,
            keys.stream().map(Client::bytes).toArray(byte[][]::new),
            arguments.toArray(byte[][]::new),
            () -> true)
        .exceptionallyCompose(
            failure -> CompletableFuture.failedFuture(RedisErrors.classified(failure)));
  }

  default CompletableFuture<String> text(Script script, List<String> keys, Object... arguments) {
    return run(script, keys, Stream.of(arguments).map(each -> bytes(each.toString())).toList())
        .thenApply(reply -> new String(reply, StandardCharsets.UTF_8));
  }

  static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  /** As {@link dev.slidegate.internal.fleet.Link#together}. */
  default void together(Runnable calls) {
    calls.run();
  }

  /** Whether calls can be sent before earlier ones are answered, and keep their order. */
  boolean pipelines();

  /** Done once the threads that write calls and read replies have finished what they have now. */
  Future<?> caughtUp();

  /**
   * Lists the keys that match, a page at a time, where a command may name only one slot. It blocks.
   *
   * @param absentKey with any ending, the name of a key that is never written
   */
  void scan(String pattern, String absentKey, Consumer<List<String>> pages);

  boolean isCluster();

  /** False if the connection is known to be lost. */
  boolean isConnected();

  /**
   * Whether the client has reconnected by itself since this was last asked, maybe to another
   * server.
   */
  boolean wasInterrupted();

  /** Whether the application has stopped the client that this belongs to. */
  boolean isShutDown();

  void close();
}
