package dev.slidegate.internal.redis;

import dev.slidegate.internal.time.Daemons;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisScriptingCommands;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;

/** Any connection factory, such as Jedis's. Its calls block, so a few threads make them. */
final class PooledLink implements Link {
  private static final int THREADS = 8;
  private static final int MAX_QUEUED = 4096;

  private final RedisConnectionFactory factory;
  private final boolean cluster;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_QUEUED),
          Daemons.named("redis-call"));

  PooledLink(RedisConnectionFactory factory) {
    this.factory = factory;
    try (RedisConnection connection = factory.getConnection()) {
      cluster = connection instanceof RedisClusterConnection;
    }
  }

  @Override
  public CompletableFuture<byte[]> run(Script script, byte[][] keys, byte[][] arguments) {
    byte[][] both = Arrays.copyOf(keys, keys.length + arguments.length);
    System.arraycopy(arguments, 0, both, keys.length, arguments.length);
    return CompletableFuture.supplyAsync(() -> call(script, keys.length, both), threads);
  }

  private byte[] call(Script script, int keys, byte[][] keysAndArguments) {
    try (RedisConnection connection = factory.getConnection()) {
      RedisScriptingCommands scripts = connection.scriptingCommands();
      try {
        return Objects.requireNonNull(
            scripts.evalSha(script.sha1(), ReturnType.VALUE, keys, keysAndArguments));
      } catch (RuntimeException e) {
        if (!Script.isUnknown(e)) {
          throw e;
        }
        byte[] text = script.text().getBytes(StandardCharsets.UTF_8);
        return Objects.requireNonNull(scripts.eval(text, ReturnType.VALUE, keys, keysAndArguments));
      }
    }
  }

  @Override
  public void deleteAll(String pattern) {
    ScanOptions matching = ScanOptions.scanOptions().match(pattern).count(SCAN_STEP).build();
    try (RedisConnection connection = factory.getConnection()) {
      if (connection instanceof RedisClusterConnection nodes) {
        for (RedisClusterNode node : nodes.clusterGetNodes()) {
          if (node.isMaster() && !node.getSlotRange().getSlots().isEmpty()) {
            delete(connection, nodes.scan(node, matching));
          }
        }
      } else {
        delete(connection, connection.keyCommands().scan(matching));
      }
    }
  }

  private static void delete(RedisConnection connection, Cursor<byte[]> keys) {
    try (keys) {
      keys.forEachRemaining(key -> connection.keyCommands().unlink(key));
    }
  }

  @Override
  public boolean isCluster() {
    return cluster;
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
