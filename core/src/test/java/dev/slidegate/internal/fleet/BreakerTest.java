package dev.slidegate.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.support.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Failures that a real server shows only by chance. */
class BreakerTest {
  private static final String STUCK = "stuck";
  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private Breaker breaker;

  /** A cluster that answers at once, except about one key. */
  private static final class FakeLink implements Link {
    volatile boolean closed;
    volatile boolean readOnly;

    @Override
    public CompletableFuture<List<Reply>> apply(
        List<List<Operation>> groups, BooleanSupplier mayRepeat) {
      if (readOnly) {
        return CompletableFuture.failedFuture(new IllegalStateException("READONLY"));
      }
      return groups.get(0).get(0).digest().equals(STUCK)
          ? new CompletableFuture<>()
          : CompletableFuture.completedFuture(
              KeyState.apply(groups, any -> new KeyState(), 1, Backend.LEASE));
    }

    @Override
    public Rows rows() {
      throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Long> resetMicros(String policy) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void resetAll(String policy, long clockMicros, long rememberNanos) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Duration tidyEvery() {
      return null;
    }

    @Override
    public void tidy() {}

    @Override
    public boolean pipelines() {
      return true;
    }

    @Override
    public boolean isOneServer() {
      return false;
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

  private static ConditionFactory soon() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(60));
  }

  @Test
  void aCallThatIsNeverAnsweredCostsTheLinkThoughOthersSucceed() {
    Batcher first = start(FakeLink::new);
    first.submit(List.of(request(STUCK)));

    soon().until(() -> breaker.batcher() != null && breaker.batcher() != first);
    assertThat(first.link().isConnected()).isFalse();
  }

  @Test
  void callsThatFailTogetherCountOnceAndThreeInARowDropTheLink() {
    Batcher first = start(FakeLink::new);
    List<Request> together = Stream.generate(() -> request("k")).limit(10).toList();

    together.forEach(request -> breaker.failed(first, request, new TimeoutException()));
    breaker.failed(first, request("k"), new TimeoutException());
    assertThat(breaker.batcher()).isSameAs(first);

    breaker.failed(first, request("k"), new TimeoutException());
    assertThat(breaker.batcher()).isNotSameAs(first);
  }

  @Test
  void aLinkIsProbedForItsOwnFailureAndNotForThoseOfTheLinkBefore() {
    Batcher first = start(FakeLink::new);
    for (int failures = 0; failures < 3; failures++) {
      breaker.failed(first, request("k"), new TimeoutException());
    }
    Batcher second = soon().until(breaker::batcher, found -> found != null && found != first);

    ((FakeLink) second.link()).readOnly = true;
    soon().during(Duration.ofMillis(600)).until(() -> breaker.batcher() == second);

    breaker.failed(second, request("k"), new IllegalStateException("READONLY"));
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

  @Test
  void attemptsBackOffAndAreReportedOnce() {
    List<Long> attempts = new CopyOnWriteArrayList<>();
    try (Warnings warnings = new Warnings()) {
      start(
          () -> {
            attempts.add(System.nanoTime());
            throw new IllegalStateException("Refused");
          });
      soon().until(() -> attempts.size() == 6);

      assertThat(Duration.ofNanos(attempts.get(5) - attempts.get(4)))
          .isGreaterThan(Duration.ofMillis(1500));
      assertThat(warnings.toString()).containsOnlyOnce("lost");
    }
  }

  private Batcher start(Supplier<Link> links) {
    breaker =
        new Breaker(
            new Backend() {
              @Override
              public StoreKind kind() {
                return StoreKind.REDIS;
              }

              @Override
              public Link connect() {
                return links.get();
              }

              @Override
              public boolean rejectsForGood(Throwable failure) {
                return false;
              }
            },
            TIMEOUT_NANOS);
    breaker.start();
    return breaker.batcher();
  }

  private static Request request(String digest) {
    return new Request(
        List.of(
            new Operation(
                "p",
                digest,
                "",
                AlgorithmSettings.of(Algorithm.SLIDING_WINDOW).limit("p", "1/1s"),
                Action.Probe.READ,
                StoreClock.OWN_MICROS)));
  }
}
