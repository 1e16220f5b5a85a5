package dev.slidegate.compatibility.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.compatibility.Shop;
import io.github.resilience4j.retry.annotation.Retry;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Resilience4j's starter, with its aspects in their default order. */
class Resilience4jTest {
  static class Service {
    @Retry(name = "flaky")
    @RateLimited("callers")
    public void inbound(Runnable body) {
      body.run();
    }

    @Retry(name = "flaky")
    @RateLimited("partner")
    public void outbound(Runnable body) {
      body.run();
    }
  }

  @Test
  void attemptsAreFreeUnlessThePolicyIsOutbound() {
    try (ConfigurableApplicationContext app =
        Shop.start(
            List.of(Service.class),
            "spring.main.web-application-type=none",
            "resilience4j.retry.instances.flaky.max-attempts=4",
            "resilience4j.retry.instances.flaky.wait-duration=1ms",
            "slidegate.policies.callers.limit=1/1h",
            "slidegate.policies.partner.limit=2/1h",
            "slidegate.policies.partner.outbound=true")) {
      Service service = app.getBean(Service.class);
      AtomicInteger bodies = new AtomicInteger();
      Runnable failing =
          () -> {
            bodies.incrementAndGet();
            throw new IllegalStateException("The partner is down");
          };

      assertThatThrownBy(() -> service.inbound(failing)).hasMessage("The partner is down");
      assertThatThrownBy(() -> service.inbound(failing))
          .isInstanceOf(RateLimitExceededException.class);
      assertThat(bodies.getAndSet(0)).isEqualTo(4);
      assertThat(refusals(app, "callers")).isEqualTo(1);

      assertThatThrownBy(() -> service.outbound(failing))
          .isInstanceOf(RateLimitExceededException.class);
      assertThat(bodies).hasValue(2);
      assertThat(refusals(app, "partner")).isEqualTo(2);
    }
  }

  private static double refusals(ApplicationContext app, String policy) {
    return app.getBean(MeterRegistry.class)
        .get("slidegate.rejections")
        .tags("policy", policy, "reason", "limit")
        .functionCounter()
        .count();
  }
}
