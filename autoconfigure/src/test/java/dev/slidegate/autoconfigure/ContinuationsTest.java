package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.ManualTimeSource;
import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.support.Contexts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Mono;

@Timeout(60)
class ContinuationsTest {
  private static final String PACED =
      "slidegate.policies.paced.limit=1/1s\nslidegate.policies.paced.max-wait=1s";

  static class Service {
    @RateLimited("paced")
    CompletableFuture<String> future(Supplier<String> probe) {
      return CompletableFuture.completedFuture(probe.get());
    }

    @RateLimited("paced")
    Mono<String> mono(Supplier<String> probe) {
      return Mono.just(probe.get());
    }
  }

  /** What a probe finds after a wait: in a future's method, a Mono's, and code's own callback. */
  private static List<String> afterWaiting(ApplicationContext context, Supplier<String> probe) {
    Service service = context.getBean(Service.class);
    RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("paced");
    limiter.acquire("global");
    return Stream.<Supplier<CompletableFuture<String>>>of(
            () -> service.future(probe),
            () -> service.mono(probe).toFuture(),
            () -> limiter.acquireAsync("global").thenApply(decision -> probe.get()))
        .map(
            call -> {
              CompletableFuture<String> waiting = call.get();
              assertThat(waiting).isNotDone();
              context.getBean(ManualTimeSource.class).advance(Duration.ofSeconds(1));
              await().until(waiting::isDone);
              return waiting.join();
            })
        .toList();
  }

  @Test
  void theApplicationsExecutorRunsThemWithWhatItsDecoratorCarries() {
    TaskDecorator mdc =
        task -> {
          String order = MDC.get("order");
          return () -> {
            try (var unused = MDC.putCloseable("order", order)) {
              task.run();
            }
          };
        };
    TaskDecorator onlyForRequests =
        task -> {
          throw new IllegalStateException("No request");
        };
    try (var unused = MDC.putCloseable("order", "42")) {
      Contexts.with(PACED, Service.class)
          .withBean(
              "slidegateExecutor", Executor.class, () -> task -> new Thread(task, "own").start())
          .withBean("mdc", TaskDecorator.class, () -> mdc)
          .withBean("onlyForRequests", TaskDecorator.class, () -> onlyForRequests)
          .run(
              context ->
                  assertThat(
                          afterWaiting(
                              context,
                              () -> Thread.currentThread().getName() + " " + MDC.get("order")))
                      .containsExactly("own 42", "own 42", "own 42"));
    }
  }

  @Test
  void micrometersPropagationCarriesTheSecurityContext() {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken("alice", ""));
    try {
      Contexts.with(PACED, Service.class)
          .run(
              context ->
                  assertThat(
                          afterWaiting(
                              context,
                              () ->
                                  SecurityContextHolder.getContext().getAuthentication().getName()))
                      .containsExactly("alice", "alice", "alice"));
    } finally {
      SecurityContextHolder.clearContext();
    }
  }

  @Test
  void bootKeepsItsOwnExecutor() {
    Contexts.with(PACED)
        .withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class))
        .run(context -> assertThat(context).hasBean("applicationTaskExecutor"));
  }

  @Test
  void aBeanOfThatNameMustBeAnExecutor() {
    Contexts.with(PACED)
        .withBean("slidegateExecutor", String.class, () -> "")
        .run(context -> assertThat(context).getFailure().hasMessageContaining("is no Executor"));
  }
}
