package dev.slidegate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import java.nio.ByteBuffer;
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

  @BeforeAll
  static void start() {
    server = new RedisServer().start();
    factory = new LettuceConnectionFactory(server.configuration());
    factory.start();
    link = Link.open(factory);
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
      Request.Target joint = target(algorithm, "joint" + rates);
      Request.Target single = target(algorithm, "single" + rates);
      long micros = 0;
      for (int round = 0; round < 80; round++) {
        long now = micros += random.nextInt(3) * 150_000L;
        long cost = 1L + random.nextInt(3);
        List<ByteBuffer> replies =
            together(
                Stream.generate(() -> Request.take(joint, limit, now, cost, 0))
                    .limit(1 + random.nextInt(8))
                    .toList());
        List<Runnable> refunds = new ArrayList<>();
        for (ByteBuffer reply : replies) {
          Reply inRun = new Reply(limit, reply);
          Reply alone = new Reply(limit, alone(Request.take(single, limit, now, cost, 0)));
          assertThat(inRun.waitNanos).isEqualTo(alone.waitNanos);
          if (alone.waitNanos == 0 && random.nextInt(3) == 0) {
            refunds.add(() -> alone(Request.refund(joint, limit, now, cost, inRun)));
            refunds.add(() -> alone(Request.refund(single, limit, now, cost, alone)));
          }
        }
        refunds.forEach(Runnable::run);
        assertThat(alone(Request.probe(joint, limit, now, 0, 20)))
            .isEqualTo(alone(Request.probe(single, limit, now, 0, 20)));
      }
    }
  }

  @Test
  void aResetWithinABatchStartsANewGeneration() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "5/1s");
    Request.Target key = target(Algorithm.SLIDING_WINDOW, "reset");

    List<ByteBuffer> replies =
        together(
            List.of(
                Request.take(key, limit, 0, 1, 0),
                Request.reset(key, limit),
                Request.take(key, limit, 0, 1, 0)));
    alone(Request.refund(key, limit, 0, 1, new Reply(limit, replies.get(0))));

    Reply after = new Reply(limit, alone(Request.probe(key, limit, 0, 0, 1)));
    assertThat(after.untaken(0).remaining()).isEqualTo(4);
  }

  @Test
  void anUnknownActionIsAnErrorAndDeletesNothing() {
    Limit limit = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "5/1s");
    Request.Target key = target(Algorithm.SLIDING_WINDOW, "unknown");
    alone(Request.take(key, limit, 0, 2, 0));
    Request unknown = Request.reset(key, limit);
    unknown.argument[0] = 99;

    assertThatThrownBy(() -> alone(unknown)).hasMessageContaining("does not know the action 99");

    Reply after = new Reply(limit, alone(Request.probe(key, limit, 0, 0, 1)));
    assertThat(after.untaken(0).remaining()).isEqualTo(3);
  }

  private static Request.Target target(Algorithm algorithm, String name) {
    return new Request.Target(Script.of(algorithm), "0", algorithm + name);
  }

  private static ByteBuffer alone(Request request) {
    return together(List.of(request)).get(0);
  }

  private static List<ByteBuffer> together(List<Request> batch) {
    Batcher.call(link, batch).thenAccept(replies -> Batcher.deliver(batch, replies)).join();
    return batch.stream().map(request -> request.reply).map(CompletableFuture::join).toList();
  }
}
