package dev.slidegate.internal.redis;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.redis.shared.RedisStates;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.support.KeyLimitLaws;
import dev.slidegate.support.Rig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NeedsRedis.class)
class RedisKeyLimitLawsTest extends KeyLimitLaws {
  private static RedisServer server;
  private static Instance instance;
  private RedisStates states;

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    instance = new Instance(server, "keys");
  }

  @AfterAll
  static void stop() {
    instance.close();
    server.close();
  }

  @AfterEach
  void redisMadeEveryDecision() {
    states.close();
    Instance.assertNoFailures(rig);
  }

  @Override
  protected Rig newRig() {
    ManualTimeSource time = new ManualTimeSource();
    states = new RedisStates(instance.stores.connection(), "keys", false);
    return new Rig(
        time,
        StoreKind.REDIS,
        (limit, onFailure, local, counts) ->
            instance.stores.create(limit, onFailure, local, counts, time),
        states);
  }

  @Override
  protected int seeds() {
    return 4;
  }
}
