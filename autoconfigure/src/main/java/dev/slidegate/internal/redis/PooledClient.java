package dev.slidegate.internal.redis;

import dev.slidegate.internal.time.Daemons;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisScriptingCommands;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.core.ScanOptions;

/** Any connection factory, such as Jedis's. Its calls block, so a few threads make them. */
final class PooledClient implements Client {
  private static final int THREADS = 32;
  private static final int MAX_QUEUED = 4096;

  private final RedisConnectionFactory factory;
  private final boolean cluster;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(MAX_QUEUED),
          Daemons.named("redis-call"));

  PooledClient(RedisConnectionFactory factory) {
    this.factory = factory;
    threads.allowCoreThreadTimeOut(true);
    try (RedisConnection connection = factory.getConnection()) {
      cluster = connection instanceof RedisClusterConnection;
    }
  }

  @Override
  public CompletableFuture<byte[]> run(
      Script script, boolean withText, byte[][] keys, byte[][] arguments) {
    byte[][] both = Arrays.copyOf(keys, keys.length + arguments.length);
    System.arraycopy(arguments, 0, both, keys.length, arguments.length);
    return CompletableFuture.supplyAsync(() -> call(script, withText, keys.length, both), threads);
  }

  private byte[] call(Script script, boolean withText, int keys, byte[][] keysAndArguments) {
    try (RedisConnection connection = factory.getConnection()) {
      RedisScriptingCommands scripts = connection.scriptingCommands();
      return Objects.requireNonNull(
          withText
              ? scripts.<byte[]>eval(
                  Client.bytes(script.text()), ReturnType.VALUE, keys, keysAndArguments)
              : scripts.<byte[]>evalSha(script.sha1(), ReturnType.VALUE, keys, keysAndArguments));
    }
  }

  @Override
  public boolean pipelines() {
    return false;
  }

  @Override
  public Future<?> caughtUp() {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void scan(String pattern, String absentKey, Consumer<List<String>> pages) {
    try (RedisConnection connection = factory.getConnection()) {
      if (connection instanceof RedisClusterConnection nodes) {
        for (RedisClusterNode node : nodes.clusterGetNodes()) {
          if (node.isMaster() && !node.getSlotRange().getSlots().isEmpty()) {
            Servers.walk(this, keyOn(node, absentKey), pattern, "list", pages);
          }
        }
      } else {
        // The cursor is left open: closing it can close its connection, which the pool would get
        // twice.
        connection
            .keyCommands()
            .scan(ScanOptions.scanOptions().match(pattern).count(Servers.SCAN_STEP).build())
            .forEachRemaining(
                key -> pages.accept(List.of(new String(key, StandardCharsets.UTF_8))));
      }
    }
  }

  private static String keyOn(RedisClusterNode node, String start) {
    return IntStream.iterate(0, tag -> tag + 1)
        .mapToObj(tag -> start + '{' + tag + '}')
        .filter(key -> node.servesSlot(ClusterSlotHashUtil.calculateSlot(key)))
        .findFirst()
        .orElseThrow();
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
  public boolean wasInterrupted() {
    return false;
  }

  @Override
  public boolean isShutDown() {
    return false;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
