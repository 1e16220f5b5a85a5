package dev.slidegate.internal.redis.shared;

import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.link.Script;
import dev.slidegate.internal.table.LocalNotices;
import dev.slidegate.internal.table.Notices;
import dev.slidegate.internal.table.SharedTable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

/**
 * Claims in Redis. An instance remembers for a minute that it has asked, so a key that stays above
 * a threshold costs Redis next to nothing.
 */
final class RedisNotices implements Notices {
  private static final Script SCRIPT = Script.named("notices");
  private static final long ASKED_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Connection redis;
  private final UnaryOperator<String> nameOfKey;
  private final LongSupplier clockMicros;
  private final LocalNotices asked;

  RedisNotices(
      Connection redis,
      UnaryOperator<String> nameOfKey,
      LongSupplier clockMicros,
      LocalNotices asked) {
    this.redis = redis;
    this.nameOfKey = nameOfKey;
    this.clockMicros = clockMicros;
    this.asked = asked;
  }

  @Override
  public CompletableFuture<Boolean> claim(String key, String name, long durationNanos) {
    CompletableFuture<Boolean> firstHere =
        asked.claim(key, name, Math.min(durationNanos, ASKED_NANOS));
    if (!firstHere.join()) {
      return firstHere;
    }
    return run(key, name, durationNanos / 1000, clockMicros.getAsLong())
        .handle(
            (reply, failure) -> {
              if (failure != null) {
                asked.forget(key);
              }
              return "CLAIMED".equals(reply);
            });
  }

  @Override
  public void recheck(String key) {
    asked.forget(key);
  }

  @Override
  public void forget(String key) {
    SharedTable.confirmed(run(key));
    asked.forget(key);
  }

  /** The claims in Redis stand among the policy's own keys, and have gone with them. */
  @Override
  public void forgetAll() {
    asked.forgetAll();
  }

  @Override
  public void sweep() {
    asked.sweep();
  }

  private CompletableFuture<String> run(String key, Object... arguments) {
    List<byte[]> texts =
        Arrays.stream(arguments)
            .map(each -> each.toString().getBytes(StandardCharsets.UTF_8))
            .toList();
    return redis
        .run(SCRIPT, List.of(nameOfKey.apply(key)), texts)
        .thenApply(reply -> new String(reply, StandardCharsets.US_ASCII));
  }
}
