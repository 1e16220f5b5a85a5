package dev.slidegate.internal.redis;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slidegate.support.MeteredLaws;
import dev.slidegate.support.Rig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NeedsRedis.class)
class RedisMeteredLawsTest extends MeteredLaws {
  private static RedisServer server;
  private static Instance instance;

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    instance = new Instance(server, "metered");
  }

  @AfterAll
  static void stop() {
    instance.close();
    server.close();
  }

  /**
   * A replay is 30,000 round trips in a row, so only the first runs unless {@code redis.thorough}
   * is set.
   */
  @BeforeEach
  void skipFurtherReplays(TestInfo test) {
    boolean replay =
        test.getTestMethod()
            .orElseThrow()
            .getName()
            .matches("anHourOfRealCalls.*|noMinuteOfThoseCalls.*");
    assumeTrue(
        !replay || test.getDisplayName().startsWith("[1]") || RedisServer.THOROUGH,
        "Set -Dredis.thorough=true for this replay");
  }

  @AfterEach
  void redisMadeEveryDecision() {
    Instance.assertNoFailures(rig);
  }

  @Override
  protected Rig newRig() {
    return instance.rig();
  }

  @Override
  protected int seeds() {
    return 3;
  }
}
