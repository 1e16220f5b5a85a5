package dev.slidegate.internal.redis;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.KeyScanCursor;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import io.lettuce.core.api.sync.RedisKeyCommands;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
final class LettuceLink implements Link, RedisConnectionStateListener {
  private final StatefulConnection<byte[], byte[]> connection;
  private final RedisScriptingAsyncCommands<byte[], byte[]> scripts;
  private final RedisKeyCommands<byte[], byte[]> keyspace;
  private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();

  private LettuceLink(
      StatefulConnection<byte[], byte[]> connection,
      RedisScriptingAsyncCommands<byte[], byte[]> scripts,
      RedisKeyCommands<byte[], byte[]> keyspace) {
    this.connection = connection;
    this.scripts = scripts;
    this.keyspace = keyspace;
  }

  /** Returns null if the factory has no Lettuce client that can connect by itself. */
  static @Nullable Link open(RedisConnectionFactory factory) {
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
    LettuceLink link = new LettuceLink(connection, connection.async(), connection.sync());
    connection.addListener(link);
    return link;
  }

  /** Connects to every master now, which the first decision for each would otherwise wait for. */
  private static Link open(RedisClusterClient client) {
    client.refreshPartitions();
    StatefulRedisClusterConnection<byte[], byte[]> cluster =
        client.connect(ByteArrayCodec.INSTANCE);
    LettuceLink link = new LettuceLink(cluster, cluster.async(), cluster.sync());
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
  public CompletableFuture<byte[]> run(Script script, byte[][] keys, byte[][] arguments) {
    return watch(scripts.evalsha(script.sha1(), ScriptOutputType.VALUE, keys, arguments))
        .exceptionallyCompose(
            failure ->
                Script.isUnknown(failure)
                    ? watch(scripts.eval(script.text(), ScriptOutputType.VALUE, keys, arguments))
                    : CompletableFuture.failedFuture(failure));
  }

  @SuppressWarnings("CollectionUndefinedEquality") // The very same object is removed.
  private CompletableFuture<byte[]> watch(RedisFuture<byte[]> sent) {
    CompletableFuture<byte[]> command = sent.toCompletableFuture();
    unanswered.add(command);
    return command.whenComplete((reply, failure) -> unanswered.remove(command));
  }

  @Override
  public void onRedisDisconnected(RedisChannelHandler<?, ?> dropped) {
    IOException lost = new IOException("The connection was closed");
    List.copyOf(unanswered).forEach(command -> command.completeExceptionally(lost));
  }

  @Override
  public void deleteAll(String pattern) {
    ScanArgs matching = ScanArgs.Builder.matches(pattern).limit(SCAN_STEP);
    for (KeyScanCursor<byte[]> step = keyspace.scan(matching);
        ;
        step = keyspace.scan(step, matching)) {
      if (!step.getKeys().isEmpty()) {
        keyspace.unlink(step.getKeys().toArray(byte[][]::new));
      }
      if (step.isFinished()) {
        return;
      }
    }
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
  public void close() {
    // The factory closes its client's connections when it stops, and a second close is logged.
    if (!(connection instanceof RedisChannelHandler<?, ?> handler && handler.isClosed())) {
      connection.close();
    }
  }
}
