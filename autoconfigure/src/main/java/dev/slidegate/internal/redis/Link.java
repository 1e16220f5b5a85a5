package dev.slidegate.internal.redis;

import java.util.concurrent.CompletableFuture;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/** A way to reach Redis that never blocks a decision. It is replaced, not repaired. */
interface Link {
  /** How many keys one step of a scan looks at. */
  int SCAN_STEP = 500;

  /** Connects, which may take as long as the client's own timeouts. */
  static Link open(RedisConnectionFactory factory) {
    boolean lettuce =
        ClassUtils.isPresent("io.lettuce.core.RedisClient", Link.class.getClassLoader());
    Link own = lettuce ? LettuceLink.open(factory) : null;
    return own != null ? own : new PooledLink(factory);
  }

  CompletableFuture<byte[]> run(Script script, byte[][] keys, byte[][] arguments);

  /** Deletes the keys that match on every node, a few at a time, and blocks until that is done. */
  void deleteAll(String pattern);

  boolean isCluster();

  /** False if the connection is known to be lost. */
  boolean isConnected();

  void close();
}
