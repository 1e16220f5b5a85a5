package dev.slidegate.internal.redis;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.text.Names;
import dev.slidegate.support.Ledger;
import dev.slidegate.support.Rig;
import dev.slidegate.support.Warnings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server that has reached its {@code maxmemory} and evicts nothing. */
@ExtendWith(NeedsRedis.class)
class FullRedisTest {
  @AutoClose private final Warnings log = new Warnings();

  @AutoClose
  private final RedisServer server = new RedisServer("maxmemory-policy noeviction").start();

  @AutoClose private final Instance instance = new Instance(server, "app");
  private final ManualTimeSource time = new ManualTimeSource();

  @Test
  void aFloodOfNewKeysLeavesTheKnownKeysOfEveryPolicyToRedis() {
    Limiter flooded = instance.limiter("flooded", Algorithm.SLIDING_WINDOW, "5/1h");
    List<Limiter> known =
        Stream.concat(
                Stream.of(flooded),
                Arrays.stream(Algorithm.values())
                    .filter(algorithm -> algorithm != Algorithm.LEAKY_BUCKET)
                    .map(
                        algorithm ->
                            instance.limiter(
                                Names.of(algorithm), algorithm, "5/366d, 50/month, 9 concurrent")))
            .toList();
    known.forEach(limiter -> limiter.tryAcquire("k"));
    long usedBytes =
        Long.parseLong(
            server.call("INFO memory").replaceFirst("(?s).*?used_memory:(\\d+).*", "$1"));
    server.call("CONFIG SET maxmemory " + (usedBytes + 600_000));

    // Each batch has a known key too, whose write must not open the way for the newcomers.
    Limiter busy = instance.limiter("busy", Algorithm.FIXED_WINDOW, "1000000/1h");
    List<CompletableFuture<Decision>> calls =
        IntStream.range(0, 8000)
            .mapToObj(
                call ->
                    call % 8 == 0 ? busy.acquireAsync("k") : flooded.acquireAsync("new-" + call))
            .toList();
    soon().until(() -> calls.stream().allMatch(CompletableFuture::isDone));
    server.call("CONFIG SET maxmemory 1");

    assertThat(Long.parseLong(server.call("DBSIZE"))).isLessThan(4000);
    assertThat(flooded.tryAcquire("newcomer").reason()).isEqualTo(Reason.STORE);
    assertThat(busy.policy().counts().fallbacks()).isZero();
    assertThat(known)
        .allSatisfy(
            limiter -> {
              limiter.reserve("k", 3).settle(1);
              assertThat(Rig.admitted(limiter, 3)).isEqualTo(3);
              assertThat(limiter.tryAcquire("k").reason()).isEqualTo(Reason.LIMIT);
              limiter.reset("k");
            });
    assertThat(log.toString())
        .containsOnlyOnce("out of memory (OOM), so policy flooded")
        .doesNotContain("Redis is lost");
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "SLIDING_LOG"})
  void aKeyMergesItsEntriesAndStaysWithinItsLimit(Algorithm algorithm) {
    Limiter limiter = instance.limiter(time, "p", algorithm, "30/1m", OnStoreFailure.DENY);
    for (int call = 0; call < 4; call++) {
      limiter.tryAcquire("k");
      time.advance(Duration.ofSeconds(5));
    }
    String size =
        (algorithm == Algorithm.SLIDING_LOG ? "ZCARD " : "STRLEN ")
            + server.keys("app|v1|p|*").iterator().next();
    long before = Long.parseLong(server.call(size));
    server.call("CONFIG SET maxmemory 1");

    Ledger ledger = new Ledger();
    int admitted = 0;
    for (int second = 0; second < 300; second++) {
      if (limiter.tryAcquire("k").allowed()) {
        admitted++;
        ledger.add(time.nanos(), 1);
      }
      assertThat(ledger.inLast(60_000_000_000L, time.nanos())).isLessThanOrEqualTo(30);
      assertThat(Long.parseLong(server.call(size))).isLessThanOrEqualTo(before);
      time.advance(Duration.ofSeconds(1));
    }

    assertThat(admitted).isGreaterThan(90);
    assertThat(limiter.policy().counts().fallbacks()).isZero();
  }

  @Test
  void aNewcomerIsLimitedLocallyAndChargedOnceThereIsRoom() {
    server.call("CONFIG SET maxmemory 1");
    try (Instance late = new Instance(server, "app")) {
      Limiter limiter = late.limiter("p", Algorithm.SLIDING_WINDOW, "5/1h", OnStoreFailure.LOCAL);
      assertThat(limiter.policy().store().isAvailable()).isTrue();
      assertThat(Rig.admitted(limiter, 9)).isEqualTo(5);
      assertThat(limiter.usage("k").degraded()).isTrue();
      long errors = limiter.policy().counts().storeCalls(StoreCounts.StoreCall.ERROR).count();
      soon()
          .until(
              () ->
                  limiter.policy().counts().storeCalls(StoreCounts.StoreCall.ERROR).count()
                      > errors);

      server.call("CONFIG SET maxmemory 0");

      Limiter elsewhere = instance.limiter("p", Algorithm.SLIDING_WINDOW, "5/1h");
      soon().until(() -> elsewhere.usage("k").rates().get(0).used() == 5);
    }
  }
}
