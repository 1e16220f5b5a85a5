package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.support.Rig;
import dev.slidegate.support.StoreLaws;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NeedsRedis.class)
class RedisStoreLawsTest extends StoreLaws {
  private static RedisServer server;
  private static Instance instance;

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    instance = new Instance(server, "laws");
  }

  @AfterAll
  static void stop() {
    instance.close();
    server.close();
  }

  /** The local table keeps the laws too, and would hide a script that fails. */
  @AfterEach
  void redisMadeEveryDecision() {
    assertThat(rig.registry.policies().all())
        .allSatisfy(
            policy -> {
              assertThat(policy.counts().fallbacks()).isZero();
              assertThat(policy.counts().storeCalls(StoreCounts.StoreCall.ERROR).count()).isZero();
            });
  }

  @Override
  protected Rig newRig() {
    return instance.rig();
  }

  @Override
  protected long tickNanos() {
    return 1000;
  }

  @Override
  protected int seeds() {
    return 6;
  }
}
