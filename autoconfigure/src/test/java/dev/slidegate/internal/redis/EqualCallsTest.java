package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.fleet.Action;
import dev.slidegate.internal.fleet.Operation;
import dev.slidegate.internal.fleet.Reply;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** A script decides equal calls of one batch together. No caller may be able to tell. */
@ExtendWith(NeedsRedis.class)
class EqualCallsTest {
  private static RedisServer server;
  private static LettuceConnectionFactory factory;
  private static Client link;
  private static RedisBackend redis;

  private final ManualTimeSource time = new ManualTimeSource();

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    factory = new LettuceConnectionFactory(server.configuration());
    factory.start();
    link = Client.open(factory, "absent");
    redis = new RedisBackend(factory, "app", Duration.ZERO);
  }

  @AfterAll
  static void stop() {
    link.close();
    factory.destroy();
    server.close();
  }

  @ParameterizedTest
  @EnumSource
  void aRunIsDecidedAndRefundedAsItsCallsWouldBeOneByOne(Algorithm algorithm) {
    Random random = new Random(5);
    for (String rates : List.of("30/1s", algorithm.isBucket() ? "1000000000/1s" : "10/1s")) {
      Limit limit = AlgorithmSettings.of(algorithm).limit("p", rates);
      String joint = "joint" + rates.hashCode();
      String single = "single" + rates.hashCode();
      for (int round = 0; round < 80; round++) {
        time.advance(Duration.ofMillis(150L * random.nextInt(3)));
        boolean open = round >= 40;
        long cost = 1L + random.nextInt(3);
        List<Reply> replies =
            together(
                Stream.generate(() -> on(joint, limit, new Action.Take(cost, cost, 0, open, null)))
                    .limit(1 + random.nextInt(8))
                    .toList());
        List<Runnable> refunds = new ArrayList<>();
        for (Reply inRun : replies) {
          Reply alone = alone(on(single, limit, new Action.Take(cost, cost, 0, open, null)));
          assertThat(inRun.waitNanos()).isEqualTo(alone.waitNanos());
          if (alone.waitNanos() == 0 && random.nextInt(3) == 0) {
            refunds.add(() -> alone(on(joint, limit, new Action.Refund(inRun, cost, open))));
            refunds.add(() -> alone(on(single, limit, new Action.Refund(alone, cost, open))));
          }
        }
        refunds.forEach(Runnable::run);
        assertThat(alone(on(joint, limit, new Action.Probe(0, 20))).untaken(0))
            .usingRecursiveComparison()
            .isEqualTo(alone(on(single, limit, new Action.Probe(0, 20))).untaken(0));
      }
    }
  }

  @Test
  void aResetWithinABatchStartsANewGeneration() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "5/1s");
    String key = "reset";

    List<Reply> replies =
        together(
            List.of(
                on(key, limit, new Action.Take(1, 1, 0, false, null)),
                reset(key, limit),
                on(key, limit, new Action.Take(1, 1, 0, false, null))));
    alone(on(key, limit, new Action.Refund(replies.get(0), 1, false)));

    Reply after = alone(on(key, limit, new Action.Probe(0, 1)));
    assertThat(after.untaken(0).remaining()).isEqualTo(4);
  }

  @Test
  void anUnknownActionIsAnErrorAndDeletesNothing() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "5/1s");
    String key = "unknown";
    alone(on(key, limit, new Action.Take(2, 2, 0, false, null)));
    Batch unknown = new Batch(redis, List.of(List.of(reset(key, limit))), false);
    unknown.arguments()[0][0] = 99;
    assertThatThrownBy(() -> run(unknown)).hasMessageContaining("does not know the action 99");

    Reply after = alone(on(key, limit, new Action.Probe(0, 1)));
    assertThat(after.untaken(0).remaining()).isEqualTo(3);
  }

  private Operation on(String digest, Limit limit, Action action) {
    return new Operation("p", digest, "", limit, action, time.nanos() / 1000);
  }

  private Operation reset(String digest, Limit limit) {
    return on(digest, limit.with(List.of(), null), new Action.Reset(0));
  }

  private static Reply alone(Operation operation) {
    return together(List.of(operation)).get(0);
  }

  private static List<Reply> together(List<Operation> batch) {
    return run(new Batch(redis, batch.stream().map(List::of).toList(), false));
  }

  private static List<Reply> run(Batch batch) {
    return batch.read(
        link.run(DecidingScript.SCRIPT, batch.keys(), batch.arguments(), () -> true).join());
  }
}
