package dev.slidegate.internal.redis;

import dev.slidegate.internal.fleet.Link;
import dev.slidegate.internal.fleet.NotAppliedException;
import dev.slidegate.internal.fleet.Operation;
import dev.slidegate.internal.fleet.Reply;
import dev.slidegate.internal.fleet.Rows;
import dev.slidegate.internal.limit.Algorithm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection to Redis, which runs each batch as one script call. */
final class RedisLink implements Link {
  private static final Script RESET_TIME = Script.named("reset-time");

  private final RedisBackend redis;
  private final String prefix;
  private final Client client;
  private final Servers servers;
  private final RedisRows rows;
  private volatile Servers.Layout layout;
  private volatile boolean adapted;

  RedisLink(RedisBackend redis, String prefix, Client client) {
    this.redis = redis;
    this.prefix = prefix;
    this.client = client;
    this.servers = new Servers(client, KeyNames.own(prefix));
    this.rows = new RedisRows(client, KeyNames.own(prefix) + "{tables}");
    this.layout = client.isCluster() ? Servers.Layout.SLOTS : Servers.Layout.SINGLE;
  }

  @Override
  public CompletableFuture<List<Reply>> apply(
      List<List<Operation>> groups, BooleanSupplier mayRepeat) {
    Batch batch = new Batch(redis, groups, layout == Servers.Layout.SLOTS);
    return client
        .run(DecidingScript.SCRIPT, batch.keys(), batch.arguments(), mayRepeat)
        .handle(
            (bytes, failure) -> {
              if (failure == null) {
                return batch.read(bytes);
              }
              if (RedisErrors.has("TRYAGAIN", failure)) {
                return batch.undecided(
                    "Redis is moving a slot, so policy %s decides some keys by its on-store-failure until that is done.");
              }
              if (RedisErrors.has("CROSSSLOT", failure)) {
                layout = Servers.Layout.SLOTS;
              }
              throw new CompletionException(RedisErrors.classified(failure));
            });
  }

  @Override
  public void together(Runnable calls) {
    client.together(calls);
  }

  @Override
  public Rows rows() {
    return rows;
  }

  @Override
  public CompletableFuture<Long> resetMicros(String policy) {
    return client.text(RESET_TIME, List.of(names(policy).resetTime())).thenApply(Long::valueOf);
  }

  @Override
  public void resetAll(String policy, long clockMicros, long rememberNanos) {
    Servers.await(
        client.text(
            RESET_TIME,
            List.of(names(policy).resetTime()),
            clockMicros,
            rememberNanos / 1_000_000 + 1));
    try {
      servers.forEachKey(layout, names(policy).pattern(), "unlink");
    } catch (CompletionException e) {
      // Some keys may be gone, whatever became of the last call.
      throw new IllegalStateException(NotAppliedException.root(e));
    }
  }

  /** These names are the same under every algorithm. */
  private KeyNames names(String policy) {
    return redis.names(policy, Algorithm.SLIDING_WINDOW);
  }

  @Override
  public @Nullable Duration tidyEvery() {
    return redis.hasLastingKeys() ? Duration.ofDays(1) : null;
  }

  @Override
  public void tidy() {
    Stream.of("calendar", "notices")
        .forEach(
            part ->
                servers.forEachKey(
                    layout, KeyNames.everything(prefix) + "|" + part + "|{*", "expire"));
  }

  @Override
  public void adapt() {
    if (client.wasInterrupted() || !adapted) {
      layout = servers.layout();
      adapted = true;
      redis.warnOfEviction(servers);
    }
  }

  @Override
  public boolean isOneServer() {
    return layout == Servers.Layout.SINGLE;
  }

  @Override
  public boolean pipelines() {
    return client.pipelines();
  }

  @Override
  public Future<?> caughtUp() {
    return client.caughtUp();
  }

  @Override
  public boolean isConnected() {
    return client.isConnected();
  }

  @Override
  public boolean isShutDown() {
    return client.isShutDown();
  }

  @Override
  public void close() {
    client.close();
  }
}
