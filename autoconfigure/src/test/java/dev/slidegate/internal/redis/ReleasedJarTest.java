package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.Permit;
import dev.slidegate.Reason;
import dev.slidegate.Usage;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.text.Names;
import dev.slidegate.support.Race;
import dev.slidegate.support.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/**
 * The released jar and this build on one Redis, under the released manual's ACL, as in a rolling
 * deploy.
 */
@ExtendWith(NeedsRedis.class)
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReleasedJarTest {
  /** So long that no bucket drains and no window turns during a test. */
  private static final String LIMIT = "100/366d";

  private static final Deque<AutoCloseable> RUNNING = new ArrayDeque<>();
  private static Member released;
  private static Instance current;

  @BeforeAll
  static void start() throws IOException {
    String jar = System.getenv("SLIDEGATE_RELEASED_JAR");
    NeedsRedis.assume(
        jar != null,
        "ReleasedJarTest needs SLIDEGATE_RELEASED_JAR, which .ci/released-jar can build");
    RedisServer server = new RedisServer().start();
    RUNNING.push(server);
    RedisStandaloneConfiguration user = server.user("member", RedisServer.RELEASED_ACL);
    List<String> settings =
        new ArrayList<>(
            List.of(
                "redis.timeout=30s",
                "policies.leaky-bucket.max-wait=0s",
                "policies.failures.limit=" + LIMIT,
                "policies.failures.count=failures",
                "policies.failures.key=ip",
                "policies.failures.on-store-failure=deny"));
    for (Algorithm algorithm : Algorithm.values()) {
      String policy = "policies." + Names.of(algorithm);
      settings.addAll(
          List.of(
              policy + ".limit=" + LIMIT,
              policy + ".algorithm=" + Names.of(algorithm),
              policy + ".on-store-failure=deny"));
    }
    released = new Member(server, Path.of(jar), settings);
    RUNNING.push(released);
    current = new Instance(Instance.Client.LETTUCE, user, "app");
    RUNNING.push(current);
    assertThat(released.tell("jar").answer()).endsWith(Path.of(jar).getFileName().toString());
  }

  @AfterAll
  static void stop() throws Exception {
    while (!RUNNING.isEmpty()) {
      RUNNING.pop().close();
    }
  }

  @AfterEach
  void redisMadeEveryDecision() throws IOException {
    assertThat(released.tell("denied").count()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void eachReadsWhatTheOtherWroteAndTogetherTheyAdmitTheLimit(Algorithm algorithm)
      throws IOException {
    String policy = Names.of(algorithm);
    Limiter limiter = current.limiter(policy, algorithm, LIMIT);

    assertThat(released.tell("take " + policy + " k 1 10").count()).isEqualTo(10);
    assertThat(limiter.peek("k").remaining()).isEqualTo(90);
    Permit open = limiter.reserve("k", 30);
    assertThat(released.tell("peek " + policy + " k").count()).isEqualTo(60);
    assertThat(released.tell("take " + policy + " k 1 10").count()).isEqualTo(10);
    open.settle(10);
    assertThat(limiter.peek("k").remaining()).isEqualTo(70);

    released.tell("take " + policy + " k 8 20");
    assertThat(Race.sum(8, thread -> Rig.admitted(limiter, 20)) + released.count()).isEqualTo(70);
    assertThat(limiter.policy().counts().fallbacks()).isZero();
  }

  @Test
  void aLeakyBucketPassesOneCallBetweenThem() throws IOException {
    Limiter limiter = current.limiter("leaky-bucket", Algorithm.LEAKY_BUCKET, LIMIT);

    assertThat(released.tell("take leaky-bucket first 1 3").count()).isOne();
    assertThat(limiter.tryAcquire("first").reason()).isEqualTo(Reason.LIMIT);
    assertThat(limiter.tryReserve("second", 1).decision().allowed()).isTrue();
    assertThat(released.tell("take leaky-bucket second 1 3").count()).isZero();
    released.tell("take leaky-bucket k 8 5");
    assertThat(Race.sum(8, thread -> Rig.admitted(limiter, 5)) + released.count()).isOne();
  }

  @Test
  void aMonthAndPlacesStandBesideTheRateThatBothHave() throws IOException {
    Limiter limiter =
        current.limiter(
            "sliding-window", Algorithm.SLIDING_WINDOW, "500/month, " + LIMIT + ", 2 concurrent");
    limiter.reserve("m", 20);
    limiter.reserve("m", 20);

    assertThat(released.tell("take sliding-window m 1 70").count()).isEqualTo(60);
    assertThat(limiter.usage("m").rates())
        .extracting(Usage.Rate::used)
        .containsExactly(40L, 100L, 2L);

    released.tell("reset").answer();
    assertThat(limiter.usage("m").rates()).extracting(Usage.Rate::used).containsExactly(0L, 0L, 2L);
  }

  @Test
  void theReleasedJarLosesNoOverridePauseBanOrFleetChange() throws IOException {
    Limiter limiter = current.sharing("app", "failures", LIMIT);
    Policy policy = limiter.policy();
    limiter.override("raised", "500/366d", null);
    limiter.pause("paused", Duration.ofHours(1));
    policy
        .closed()
        .closeNow(limiter.labelled("banned"), Cause.BANNED, Duration.ofHours(1).toNanos());
    Limit lowered = policy.settings().algorithm().limit(policy.name(), "50/366d");
    policy.live().changeFleet(change -> change.withLimit(lowered), "ops");

    for (String key : List.of("raised", "paused", "banned")) {
      assertThat(released.tell("take failures " + key + " 1 5").count()).isEqualTo(5);
      limiter.tryReserve(key, 9).settle(0);
      assertThat(released.tell("login " + key).answer()).isEqualTo("done");
      assertThat(released.tell("peek failures " + key).count()).isEqualTo(95);
      released.tell("forget failures " + key).answer();
    }
    released.tell("reset").answer();

    Limiter later = current.sharing("app", "failures", LIMIT);
    assertThat(List.of(later.peek("raised").limit(), later.peek("plain").limit()))
        .containsExactly(500L, 50L);
    assertThat(List.of("paused", "banned")).allMatch(key -> later.usage(key).closedUntil() != null);
  }
}
