package dev.slidegate.internal.redis.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.NeedsRedis;
import dev.slidegate.internal.redis.RedisServer;
import dev.slidegate.internal.redis.script.KeyNames;
import dev.slidegate.internal.redis.script.Reply;
import dev.slidegate.internal.redis.script.Request;
import dev.slidegate.internal.redis.script.Requests;
import dev.slidegate.internal.redis.script.ScriptClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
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
  private static Link link;

  private final ManualTimeSource time = new ManualTimeSource();

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    factory = new LettuceConnectionFactory(server.configuration());
    factory.start();
    link = Link.open(factory, "absent");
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
      Requests requests = requests(limit);
      String joint = "joint" + rates.hashCode();
      String single = "single" + rates.hashCode();
      for (int round = 0; round < 80; round++) {
        time.advance(Duration.ofMillis(150L * random.nextInt(3)));
        boolean open = round >= 40;
        long cost = 1L + random.nextInt(3);
        List<Reply> replies =
            together(
                Stream.generate(() -> requests.take(joint, limit, cost, cost, 0, open, null))
                    .limit(1 + random.nextInt(8))
                    .toList());
        List<Runnable> refunds = new ArrayList<>();
        for (Reply inRun : replies) {
          Reply alone = alone(requests.take(single, limit, cost, cost, 0, open, null));
          assertThat(inRun.waitNanos()).isEqualTo(alone.waitNanos());
          if (alone.waitNanos() == 0 && random.nextInt(3) == 0) {
            refunds.add(() -> alone(requests.refund(joint, inRun, cost, open)));
            refunds.add(() -> alone(requests.refund(single, alone, cost, open)));
          }
        }
        refunds.forEach(Runnable::run);
        assertThat(alone(requests.probe(joint, limit, 0, 20)).untaken(0))
            .usingRecursiveComparison()
            .isEqualTo(alone(requests.probe(single, limit, 0, 20)).untaken(0));
      }
    }
  }

  @Test
  void aResetWithinABatchStartsANewGeneration() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "5/1s");
    Requests requests = requests(limit);
    String key = "reset";

    List<Reply> replies =
        together(
            List.of(
                requests.take(key, limit, 1, 1, 0, false, null),
                requests.reset(key),
                requests.take(key, limit, 1, 1, 0, false, null)));
    alone(requests.refund(key, replies.get(0), 1, false));

    Reply after = alone(requests.probe(key, limit, 0, 1));
    assertThat(after.untaken(0).remaining()).isEqualTo(4);
  }

  @Test
  void anUnknownActionIsAnErrorAndDeletesNothing() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "5/1s");
    Requests requests = requests(limit);
    String key = "unknown";
    alone(requests.take(key, limit, 2, 2, 0, false, null));
    Command unknown = requests.reset(key).alone();
    unknown.arguments.get(0)[0] = 99;

    assertThatThrownBy(() -> run(List.of(unknown)))
        .hasMessageContaining("does not know the action 99");

    Reply after = alone(requests.probe(key, limit, 0, 1));
    assertThat(after.untaken(0).remaining()).isEqualTo(3);
  }

  private Requests requests(Limit limit) {
    return new Requests(
        new KeyNames("app", "p", limit.algorithm()),
        limit,
        new ScriptClock().following(time, time),
        Duration.ZERO);
  }

  private static Reply alone(Request request) {
    return together(List.of(request)).get(0);
  }

  private static List<Reply> together(List<Request> batch) {
    run(batch.stream().map(Request::alone).toList());
    return batch.stream().map(Request::reply).map(CompletableFuture::join).toList();
  }

  private static void run(List<Command> commands) {
    Call call = new Call();
    call.commands.addAll(commands);
    Script script = call.first().script;
    call.deliver(
        link.run(script, false, call.keys(), call.arguments())
            .exceptionallyCompose(unknown -> link.run(script, true, call.keys(), call.arguments()))
            .join());
  }
}
