package dev.slidegate.internal.redis;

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

  @AfterEach
  void redisMadeEveryDecision() {
    Instance.assertNoFailures(rig);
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
