package dev.slidegate.internal.redis.link;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/** A way to reach Redis that never blocks a decision. It is replaced, not repaired. */
interface Link {

  /** Connects, which may take as long as the client's own timeouts. */
  static Link open(RedisConnectionFactory factory, String absentKey) {
    boolean lettuce =
        ClassUtils.isPresent("io.lettuce.core.RedisClient", Link.class.getClassLoader());
    Link own = lettuce ? LettuceLink.open(factory, absentKey) : null;
    return own != null ? own : new PooledLink(factory);
  }

  /** Names the script by its hash, unless the server needs its text. */
  CompletableFuture<byte[]> run(Script script, boolean withText, byte[][] keys, byte[][] arguments);

  /** Whether calls can be sent before earlier ones are answered, and keep their order. */
  boolean pipelines();

  /** Done once the threads that write calls and read replies have finished what they have now. */
  Future<?> caughtUp();

  /**
   * Deletes the keys that match where a command may name only one slot, and blocks until that is
   * done.
   *
   * @param absentKey with any ending, the name of a key that is never written
   */
  void deleteAll(String pattern, String absentKey);

  boolean isCluster();

  /** False if the connection is known to be lost. */
  boolean isConnected();

  /**
   * Whether the client has reconnected by itself since this was last asked, maybe to another
   * server.
   */
  boolean wasInterrupted();

  /** Whether the application has stopped the client that this link belongs to. */
  boolean isShutDown();

  void close();
}
