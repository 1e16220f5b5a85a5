package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Decision;
import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.text.Names;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.io.ClassPathResource;

@ExtendWith(NeedsRedis.class)
class StoredFormatTest {
  private static RedisServer server;
  private static Instance instance;

  @BeforeAll
  static void restoreFixture() throws IOException {
    server = new RedisServer().start();
    instance = new Instance(server, "shop");
    new ClassPathResource("format-1.txt", StoredFormatTest.class)
        .getContentAsString(StandardCharsets.UTF_8)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .forEach(line -> restore(List.of(line.split(" "))));
  }

  private static void restore(List<String> words) {
    byte[] key = words.get(0).getBytes(StandardCharsets.UTF_8);
    boolean sortedSet = words.get(0).contains("sliding-log");
    for (String hex : words.subList(1, words.size())) {
      byte[] bytes = HexFormat.of().parseHex(hex);
      server.with(jedis -> sortedSet ? jedis.zadd(key, 0, bytes) : jedis.set(key, bytes));
    }
  }

  @AfterAll
  static void stop() {
    instance.close();
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDING_WINDOW, 10, 40, 50",
    "SLIDING_LOG, 10, 40, 50",
    "FIXED_WINDOW, 10, 40, 40",
    "TOKEN_BUCKET, 30, 10, 30",
    "LEAKY_BUCKET, 0, 30, 30"
  })
  void format1IsRead(Algorithm algorithm, long remaining, long secondsFor40, long secondsFor60) {
    PolicySettings spec = Instance.spec("api", AlgorithmSettings.of(algorithm), "60/1m");
    BlockingStore store = instance.store(spec, () -> TimeUnit.SECONDS.toNanos(1_800_000_020));

    assertThat(store.take("alice", spec.limit(), 40, CallKind.INSTANT, 0))
        .extracting(Decision::reason, Decision::remaining, Decision::retryAfter)
        .containsExactly(Reason.LIMIT, remaining, Duration.ofSeconds(secondsFor40));
    assertThat(store.take("alice", spec.limit(), 60, CallKind.INSTANT, 0).retryAfter())
        .hasSeconds(secondsFor60);
  }

  /** Bytes are compared from where the random generation ends. */
  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void format1IsWhatIsWritten(Algorithm algorithm) {
    PolicySettings spec = Instance.spec("fresh", AlgorithmSettings.of(algorithm), "60/1m");
    AtomicLong seconds = new AtomicLong(1_800_000_000);
    BlockingStore store = instance.store(spec, () -> TimeUnit.SECONDS.toNanos(seconds.get()));
    store.take("alice", spec.limit(), 30, CallKind.INSTANT, 0);
    seconds.addAndGet(10);
    store.take("alice", spec.limit(), 20, CallKind.INSTANT, 0);

    assertThat(stored("fresh", algorithm)).isEqualTo(stored("api", algorithm));
  }

  private static String stored(String policy, Algorithm algorithm) {
    byte[] key =
        server
            .keys("*|" + policy + "|" + Names.of(algorithm) + "|*")
            .iterator()
            .next()
            .getBytes(StandardCharsets.UTF_8);
    boolean log = algorithm == Algorithm.SLIDING_LOG;
    List<byte[]> parts =
        server.with(jedis -> log ? jedis.zrange(key, 0, -1) : List.of(jedis.get(key)));
    return parts.stream()
        .map(HexFormat.of()::formatHex)
        .collect(Collectors.joining(" "))
        .substring(log ? 18 : 16);
  }
}
