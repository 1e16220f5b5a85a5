package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimited;
import dev.slidegate.WindowRegistry;
import dev.slidegate.support.Contexts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** However an annotated call ends, its policy hears of it once. */
@Timeout(60)
class EndingsTest {
  private static final String POLICIES =
      """
      slidegate.policies.watched.limit=2/1m
      slidegate.policies.watched.key=global
      slidegate.policies.watched.count=@endings.note(#result, #exception)
      slidegate.policies.planned.limit=9/1m
      slidegate.policies.planned.limit-from=#plan
      slidegate.policies.paced.limit=1/1s
      slidegate.policies.paced.max-wait=1s
      """;

  public static class Endings {
    final List<String> seen = new CopyOnWriteArrayList<>();

    public boolean note(Object result, Throwable exception) {
      seen.add(exception != null ? exception.getClass().getSimpleName() : String.valueOf(result));
      return false;
    }
  }

  static class Service {
    @RateLimited("watched")
    Flux<Integer> flux(Supplier<Flux<Integer>> body) {
      return body.get();
    }

    @RateLimited("watched")
    Mono<Integer> mono(Mono<Integer> body) {
      return body;
    }

    @RateLimited("watched")
    Flow.Publisher<Integer> jdk(Flux<Integer> body) {
      return JdkFlowAdapter.publisherToFlowPublisher(body);
    }

    @RateLimited("watched")
    CompletionStage<Integer> stage(Supplier<CompletionStage<Integer>> body) {
      return body.get();
    }

    @RateLimited("planned")
    Mono<String> plannedMono(Mono<String> plan) {
      return Mono.just("ok");
    }

    @RateLimited("planned")
    CompletableFuture<String> plannedFuture(CompletableFuture<String> plan) {
      return CompletableFuture.completedFuture("ok");
    }

    @RateLimited("planned")
    String plannedPlain(Mono<String> plan) {
      return "ok";
    }

    @RateLimited("paced")
    int plain() {
      return 1;
    }
  }

  private static Arguments call(String name, Consumer<Service> call, String ending) {
    return Arguments.of(Named.of(name, call), ending);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  private static <T> T fail() {
    throw new ArithmeticException();
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  static Stream<Arguments> endsOnce() {
    String cancelled = "CancellationException";
    return Stream.of(
        call("a whole Flux", service -> service.flux(() -> Flux.just(1, 2)).blockLast(), "2"),
        call(
            "a Flux that is cancelled midway",
            service -> service.flux(() -> Flux.just(1).concatWith(Flux.never())).blockFirst(),
            cancelled),
        call(
            "a Flux that is cancelled before any element",
            service -> service.flux(Flux::never).subscribe().dispose(),
            cancelled),
        call(
            "a failing Flux",
            service ->
                service
                    .flux(() -> Flux.error(new ArithmeticException()))
                    .onErrorComplete()
                    .blockLast(),
            "ArithmeticException"),
        call(
            "a body that throws",
            service -> service.flux(EndingsTest::fail).onErrorComplete().blockLast(),
            "ArithmeticException"),
        call(
            "a body that gives null",
            service -> service.flux(() -> null).onErrorComplete().blockLast(),
            "NullPointerException"),
        call("a Mono", service -> service.mono(Mono.just(7)).block(), "7"),
        call(
            "a Mono that is cancelled",
            service -> service.mono(Mono.never()).subscribe().dispose(),
            cancelled),
        call(
            "another library's type",
            service -> JdkFlowAdapter.flowPublisherToFlux(service.jdk(Flux.just(1, 3))).blockLast(),
            "3"),
        call("a stage", service -> service.stage(() -> CompletableFuture.completedStage(5)), "5"),
        call(
            "a stage's body that throws",
            service -> service.stage(EndingsTest::fail),
            "ArithmeticException"),
        call(
            "a stage that cannot be cancelled",
            service ->
                service
                    .stage(new CompletableFuture<Integer>()::minimalCompletionStage)
                    .toCompletableFuture()
                    .cancel(false),
            cancelled));
  }

  private static ApplicationContextRunner runner() {
    return Contexts.with(POLICIES, Service.class).withBean("endings", Endings.class);
  }

  @ParameterizedTest
  @MethodSource
  void endsOnce(Consumer<Service> call, String ending) {
    runner()
        .run(
            context -> {
              call.accept(context.getBean(Service.class));

              await()
                  .pollDelay(Duration.ZERO)
                  .untilAsserted(
                      () -> {
                        assertThat(context.getBean(Endings.class).seen).containsExactly(ending);
                        assertThat(
                                context
                                    .getBean(WindowRegistry.class)
                                    .limiter("watched")
                                    .peek("global")
                                    .remaining())
                            .isEqualTo(2);
                      });
            });
  }

  @Test
  void aSubscriberThatLeavesAtOnceCostsNothing() {
    runner()
        .run(
            context -> {
              context
                  .getBean(Service.class)
                  .flux(EndingsTest::fail)
                  .subscribe(
                      new BaseSubscriber<>() {
                        @Override
                        protected void hookOnSubscribe(
                            org.reactivestreams.Subscription subscription) {
                          cancel();
                        }
                      });

              assertThat(context.getBean(Endings.class).seen).isEmpty();
              assertThat(
                      context
                          .getBean(WindowRegistry.class)
                          .limiter("watched")
                          .peek("global")
                          .remaining())
                  .isEqualTo(2);
            });
  }

  @Test
  void aPlainMethodOnAnEventLoopIsRefusedWhereItWouldWait() {
    runner()
        .run(
            context -> {
              Service service = context.getBean(Service.class);

              assertThat(
                      Mono.fromCallable(() -> Contexts.passing(2, service::plain))
                          .subscribeOn(Schedulers.single())
                          .block())
                  .isOne();
            });
  }

  @Test
  void aLimitThatComesLaterBlocksNoCaller() {
    runner()
        .run(
            context -> {
              Service service = context.getBean(Service.class);
              CompletableFuture<String> plan = new CompletableFuture<>();
              CompletableFuture<String> first = service.plannedFuture(plan);
              assertThat(first).isNotDone();
              plan.complete("1/1m");
              assertThat(first.join()).isEqualTo("ok");

              Mono<String> fromContext =
                  Mono.deferContextual(view -> Mono.just(view.<String>get("plan")));
              Mono<String> second =
                  service.plannedMono(fromContext).contextWrite(view -> view.put("plan", "2/1m"));
              assertThat(Contexts.passing(3, second::block)).isOne();

              assertThatIllegalStateException()
                  .isThrownBy(
                      Mono.fromCallable(() -> service.plannedPlain(Mono.never()))
                              .subscribeOn(Schedulers.single())
                          ::block)
                  .withMessageContaining("Service.plannedPlain would block the event loop");
            });
  }
}
