package dev.slidegate.internal.redis.link;

import static dev.slidegate.internal.redis.RedisServer.soon;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Failures that a real server shows only by chance. */
class BreakerTest {
  private static final String STUCK = "stuck";
  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Probe probe = new Probe("app", BreakerTest::command, TIMEOUT_NANOS);
  private Breaker breaker;

  /** A cluster that answers at once, except about one key. */
  private static final class FakeLink implements Link {
    volatile boolean closed;
    volatile boolean readOnly;

    @Override
    public CompletableFuture<byte[]> run(
        Script script, boolean withText, byte[][] keys, byte[][] arguments) {
      if (readOnly) {
        return CompletableFuture.failedFuture(new IllegalStateException("READONLY"));
      }
      return new String(keys[0], StandardCharsets.US_ASCII).equals(STUCK)
          ? new CompletableFuture<>()
          : CompletableFuture.completedFuture(new byte[1024]);
    }

    @Override
    public boolean pipelines() {
      return true;
    }

    @Override
    public Future<?> caughtUp() {
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public boolean wasInterrupted() {
      return false;
    }

    @Override
    public boolean isShutDown() {
      return false;
    }

    @Override
    public void deleteAll(String pattern, String absentKey) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isCluster() {
      return true;
    }

    @Override
    public boolean isConnected() {
      return !closed;
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  @AfterEach
  void close() {
    breaker.close();
  }

  @Test
  void aCallThatIsNeverAnsweredCostsTheLinkThoughOthersSucceed() {
    Batcher first = start(FakeLink::new);

    first.submit(command(STUCK));

    soon().until(() -> breaker.batcher() != null && breaker.batcher() != first);
    assertThat(first.link().isConnected()).isFalse();
  }

  @Test
  void callsThatFailTogetherCountOnceAndThreeInARowDropTheLink() {
    Batcher first = start(FakeLink::new);
    List<Command> together = Stream.generate(() -> command("k")).limit(10).toList();

    together.forEach(command -> breaker.failed(first, command, new TimeoutException()));
    breaker.failed(first, command("k"), new TimeoutException());
    assertThat(breaker.batcher()).isSameAs(first);

    breaker.failed(first, command("k"), new TimeoutException());
    assertThat(breaker.batcher()).isNotSameAs(first);
  }

  @Test
  void aLinkIsProbedForItsOwnFailureAndNotForThoseOfTheLinkBefore() {
    Batcher first = start(FakeLink::new);
    for (int failures = 0; failures < 3; failures++) {
      breaker.failed(first, command("k"), new TimeoutException());
    }
    Batcher second = soon().until(breaker::batcher, found -> found != null && found != first);

    ((FakeLink) second.link()).readOnly = true;
    soon().during(Duration.ofMillis(600)).until(() -> breaker.batcher() == second);

    breaker.failed(second, command("k"), new IllegalStateException("READONLY"));
    soon().until(() -> breaker.batcher() != second);
  }

  @Test
  void anAttemptThatHangsIsOvertakenAndClosedWhenItEnds() {
    AtomicInteger attempts = new AtomicInteger();
    CompletableFuture<Link> hanging = new CompletableFuture<>();
    start(
        () ->
            switch (attempts.incrementAndGet()) {
              case 1 -> throw new IllegalStateException("Refused");
              case 2 -> hanging.join();
              default -> new FakeLink();
            });
    soon().until(() -> breaker.batcher() != null);

    FakeLink late = new FakeLink();
    hanging.complete(late);

    soon().until(() -> late.closed);
    assertThat(breaker.batcher().link()).isNotSameAs(late);
  }

  private Batcher start(Supplier<Link> links) {
    breaker = new Breaker(() -> new Batcher(links.get(), TIMEOUT_NANOS), () -> true, probe);
    breaker.start();
    return breaker.batcher();
  }

  private static Command command(String route) {
    return Command.batched(Script.of(""), route, List.of(), List.of(), 0);
  }
}
