package dev.slidegate.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Decision;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.Reason;
import dev.slidegate.WindowRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.springframework.context.ConfigurableApplicationContext;

/** What works in every kind of application. */
class ServicesTest {

  @Test
  void anAnnotatedServiceIsLimitedAndMeteredByTheBuiltJar() {
    assertThat(RateLimited.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith(".jar");
    try (ConfigurableApplicationContext app = Shop.start(List.of())) {
      Shop.Stock stock = app.getBean(Shop.Stock.class);

      assertThat(Stream.of("Emma", " Emma", "Dracula").map(stock::copies))
          .containsExactly(3, -1, 3);
      assertThat(
              app.getBean(MeterRegistry.class)
                  .get("slidegate.rejections")
                  .tag("reason", "limit")
                  .functionCounter()
                  .count())
          .isEqualTo(1);
    }
  }

  @Test
  void aCallerWaitsItsTurn() {
    try (ConfigurableApplicationContext app =
        Shop.start(
            List.of(ManualTimeSource.class),
            "slidegate.policies.paced.limit=1/s",
            "slidegate.policies.paced.max-wait=1s")) {
      RateLimiter limiter = app.getBean(WindowRegistry.class).limiter("paced");
      limiter.acquire("k");
      CompletableFuture<Decision> next = limiter.acquireAsync("k");
      app.getBean(ManualTimeSource.class).advance(Duration.ofSeconds(1));

      assertThat(next.join().waited()).isEqualTo(Duration.ofSeconds(1));
    }
  }

  @Test
  void aWrongChoiceIsNamed() {
    assertThatThrownBy(
            () ->
                Shop.start(
                    List.of(),
                    "slidegate.policies.p.limit=1/s",
                    "slidegate.policies.p.mode=shadwo"))
        .hasStackTraceContaining("Did you mean shadow?");
  }

  @Test
  @EnabledForJreRange(minVersion = 21)
  void aVirtualThreadWaitsWhereNoPlatformThreadMay() throws ReflectiveOperationException {
    try (ConfigurableApplicationContext app =
        Shop.start(
            List.of(ManualTimeSource.class),
            "slidegate.policies.paced.limit=1/s",
            "slidegate.policies.paced.max-wait=1s",
            "slidegate.policies.paced.max-blocked-threads=0")) {
      RateLimiter limiter = app.getBean(WindowRegistry.class).limiter("paced");
      limiter.acquire("k");
      Executor virtual =
          (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      CompletableFuture<Decision> next =
          CompletableFuture.supplyAsync(() -> limiter.acquire("k"), virtual);
      await().until(() -> limiter.peek("k").reason() == Reason.QUEUE);
      app.getBean(ManualTimeSource.class).advance(Duration.ofSeconds(1));

      assertThat(next.join().allowed()).isTrue();
    }
  }
}
