package dev.slidegate.internal.redis;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.KeyScanCursor;
import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisReadOnlyException;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisKeyAsyncCommands;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.netty.channel.EventLoop;
import io.netty.util.internal.ThreadExecutorMap;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/*
 * A connection of its own from the application's Lettuce client. The factory's shared one connects
 * under a lock that callers queue on, and would put decisions behind the application's commands.
 *
 * Lettuce sends unanswered commands again when it has reconnected, which would free a refunded
 * permit twice. They are failed as the connection drops, and it skips those.
 */
final class LettuceClient implements Client, RedisConnectionStateListener {
  private final StatefulConnection<byte[], byte[]> connection;
  private final RedisScriptingAsyncCommands<byte[], byte[]> scripts;
  private final RedisKeyAsyncCommands<byte[], byte[]> keyspace;
  private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();

  private final Set<Executor> eventLoops = new CopyOnWriteArraySet<>();
  private final AtomicBoolean interrupted = new AtomicBoolean();

  private LettuceClient(
      StatefulConnection<byte[], byte[]> connection,
      RedisClusterAsyncCommands<byte[], byte[]> commands) {
    this.connection = connection;
    this.scripts = commands;
    this.keyspace = commands;
  }

  /** Returns null if the factory has no Lettuce client that can reach the master by itself. */
  static @Nullable Client open(RedisConnectionFactory factory, String absentKey) {
    if (!(factory instanceof LettuceConnectionFactory lettuce)) {
      return null;
    }
    AbstractRedisClient client = lettuce.getRequiredNativeClient();
    if (client instanceof RedisClusterClient cluster) {
      return open(cluster);
    }
    StatefulRedisConnection<byte[], byte[]> connection;
    try {
      connection = ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
    } catch (IllegalStateException noAddress) {
      return null; // With a static list of master and replicas, only the factory knows them.
    }
    if (lettuce.getClientConfiguration().getReadFrom().isPresent()
        && isReplica(connection, absentKey)) {
      connection.close();
      return null; // With read-from, the factory finds the master from any of its replicas.
    }
    LettuceClient link = new LettuceClient(connection, connection.async());
    connection.addListener(link);
    return link;
  }

  /** Tries a write, since asking for the role needs a permission that decisions do not. */
  private static boolean isReplica(
      StatefulRedisConnection<byte[], byte[]> connection, String absentKey) {
    try {
      connection.sync().unlink(absentKey.getBytes(StandardCharsets.US_ASCII));
      return false;
    } catch (RedisReadOnlyException e) {
      return true;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Connects to every master now, which the first decision for each would otherwise wait for. */
  private static Client open(RedisClusterClient client) {
    client.refreshPartitions();
    StatefulRedisClusterConnection<byte[], byte[]> cluster =
        client.connect(ByteArrayCodec.INSTANCE);
    LettuceClient link = new LettuceClient(cluster, cluster.async());
    try {
      for (RedisClusterNode node : cluster.getPartitions()) {
        if (node.is(RedisClusterNode.NodeFlag.UPSTREAM) && !node.hasNoSlots()) {
          cluster.getConnection(node.getUri().getHost(), node.getUri().getPort()).addListener(link);
        }
      }
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
    return link;
  }

  @Override
  public CompletableFuture<byte[]> run(
      Script script, boolean withText, byte[][] keys, byte[][] arguments) {
    return watch(
        withText
            ? scripts.eval(script.text(), ScriptOutputType.VALUE, keys, arguments)
            : scripts.evalsha(script.sha1(), ScriptOutputType.VALUE, keys, arguments));
  }

  @SuppressWarnings("CollectionUndefinedEquality") // The very same object is removed.
  private CompletableFuture<byte[]> watch(RedisFuture<byte[]> sent) {
    CompletableFuture<byte[]> command = sent.toCompletableFuture();
    unanswered.add(command);
    return command.whenComplete(
        (reply, failure) -> {
          unanswered.remove(command);
          noteEventLoop();
        });
  }

  /** Lettuce does not say which event loop a connection has, but completes its commands on it. */
  private void noteEventLoop() {
    if (ThreadExecutorMap.currentExecutor() instanceof EventLoop loop) {
      eventLoops.add(loop);
    }
  }

  /**
   * On a cluster each key is a command, and a write to the socket for each costs more than its
   * script.
   */
  @Override
  public void together(Runnable calls) {
    connection.setAutoFlushCommands(false);
    try {
      calls.run();
    } finally {
      connection.setAutoFlushCommands(true);
      connection.flushCommands();
    }
  }

  @Override
  public boolean pipelines() {
    return true;
  }

  @Override
  public Future<?> caughtUp() {
    try {
      return CompletableFuture.allOf(
          eventLoops.stream()
              .map(loop -> CompletableFuture.runAsync(() -> {}, loop))
              .toArray(CompletableFuture<?>[]::new));
    } catch (RejectedExecutionException shutDown) {
      return CompletableFuture.completedFuture(null);
    }
  }

  @Override
  public void onRedisDisconnected(RedisChannelHandler<?, ?> dropped) {
    interrupted.set(true);
    IOException lost = new IOException("The connection was closed");
    List.copyOf(unanswered).forEach(command -> command.completeExceptionally(lost));
  }

  @Override
  public void scan(String pattern, String absentKey, Consumer<List<String>> pages) {
    ScanArgs matching = ScanArgs.Builder.matches(pattern).limit(Servers.SCAN_STEP);
    for (KeyScanCursor<byte[]> step = await(keyspace.scan(matching));
        ;
        step = await(keyspace.scan(step, matching))) {
      pages.accept(
          step.getKeys().stream().map(key -> new String(key, StandardCharsets.UTF_8)).toList());
      if (step.isFinished()) {
        return;
      }
    }
  }

  private <T> T await(RedisFuture<T> reply) {
    return LettuceFutures.awaitOrCancel(
        reply, connection.getTimeout().toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public boolean isCluster() {
    return connection instanceof StatefulRedisClusterConnection;
  }

  @Override
  public boolean isConnected() {
    return connection.isOpen();
  }

  @Override
  public boolean wasInterrupted() {
    return interrupted.getAndSet(false);
  }

  @Override
  public boolean isShutDown() {
    return connection instanceof RedisChannelHandler<?, ?> handler && handler.isClosed();
  }

  @Override
  public void close() {
    // The factory closes its client's connections when it stops, and a second close is logged.
    if (!isShutDown()) {
      connection.close();
    }
  }
}
