package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.support.Contexts;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;

/** Spring's own retry. Resilience4j's needs AspectJ, and is tested in compatibility/. */
class RetriesTest {
  private static final String POLICIES =
      """
      slidegate.policies.callers.limit=2/1m
      slidegate.policies.partner.limit=2/1m
      slidegate.policies.partner.outbound=true
      """;

  @EnableResilientMethods(proxyTargetClass = true)
  static class Service {
    @Retryable(maxRetries = 4, delay = 0)
    @RateLimited("callers")
    public void inbound(Runnable body) {
      body.run();
    }

    @Retryable(maxRetries = 4, delay = 0)
    @RateLimited("partner")
    public void outbound(Runnable body) {
      body.run();
    }

    @Retryable(maxRetries = 4, delay = 0, excludes = RateLimitExceededException.class)
    @RateLimited("callers")
    public void sparing(Runnable body) {
      body.run();
    }
  }

  @ParameterizedTest
  @CsvSource({"inbound, callers, 3", "outbound, partner, 3", "sparing, callers, 1"})
  void eachAttemptIsChargedAndARefusalIsRetriedUnlessExcluded(
      String method, String policy, long refusals) {
    Contexts.with(POLICIES, Service.class)
        .run(
            context -> {
              Service service = context.getBean(Service.class);
              Map<String, Consumer<Runnable>> methods =
                  Map.of(
                      "inbound",
                      service::inbound,
                      "outbound",
                      service::outbound,
                      "sparing",
                      service::sparing);
              AtomicInteger bodies = new AtomicInteger();

              assertThatThrownBy(
                      () ->
                          methods
                              .get(method)
                              .accept(
                                  () -> {
                                    bodies.incrementAndGet();
                                    throw new IllegalStateException("The partner is down");
                                  }))
                  .isInstanceOf(RateLimitExceededException.class);

              assertThat(bodies).hasValue(2);
              assertThat(
                      context
                          .getBean(Registry.class)
                          .limiter(policy)
                          .policy()
                          .counts()
                          .rejections(Cause.LIMIT))
                  .isEqualTo(refusals);
            });
  }

  static class Mixed {
    @RateLimited("callers")
    @RateLimited("partner")
    public void call() {}
  }

  @Test
  void outboundAndOtherPoliciesOnOneMethodStopTheStart() {
    Contexts.with(POLICIES, Mixed.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContainingAll("Mixed.call", "[partner]", "[callers]"));
  }
}
