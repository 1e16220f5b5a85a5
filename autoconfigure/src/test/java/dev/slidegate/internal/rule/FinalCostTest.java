package dev.slidegate.internal.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.slidegate.Permit;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.support.Contexts;
import dev.slidegate.support.Race;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import reactor.core.publisher.Flux;

/** How an annotated call's end settles its estimate and frees its place. */
class FinalCostTest {
  private static final String POLICY =
      "slidegate.policies.chat.limit=1000000000/1h, 50 concurrent\nslidegate.policies.chat.key=global\n";

  static class Model {
    @RateLimited(value = "chat", cost = "100", finalCost = "#result")
    public Object ask(Supplier<Object> answer) {
      return answer.get();
    }

    @RateLimited(value = "chat", cost = "100", finalCost = "#result")
    public Flux<Object> stream(Flux<Object> answer) {
      return answer;
    }

    @RateLimited(value = "chat", cost = "100", finalCost = "#result")
    public CompletableFuture<Object> later(CompletableFuture<Object> answer) {
      return answer;
    }

    @RateLimited(value = "chat", cost = "100", finalCost = "#result.tokens")
    public Flux<Object> chunks(Flux<Object> answer) {
      return answer;
    }

    @RateLimited(value = "chat", cost = "#amount")
    public void spend(double amount) {}

    @RateLimited("chat")
    public CompletableFuture<Object> supply(Supplier<Object> job) {
      return CompletableFuture.supplyAsync(job, task -> new Thread(task).start());
    }

    @RateLimited("chat")
    public CompletableFuture<Object> plain(CompletableFuture<Object> answer) {
      return answer;
    }

    @RateLimited("chat")
    @RateLimited(limit = "0/1s")
    public void refused() {}
  }

  private static long costOf(ApplicationContext context, Consumer<Model> call) {
    RateLimiter limiter = context.getBean(WindowRegistry.class).limiter("chat");
    limiter.reset("global");
    var unused = catchThrowable(() -> call.accept(context.getBean(Model.class)));
    assertThat(limiter.usage("global").rates().get(1).used()).as("places").isZero();
    return limiter.usage("global").rates().get(0).used();
  }

  /** The caller gives up, and the work ends later. */
  private static void abandon(Model model, Consumer<CompletableFuture<Object>> giveUp) {
    CompletableFuture<Object> work = new CompletableFuture<>();
    giveUp.accept(model.later(work));
    work.complete(1);
  }

  private static Object fail() {
    throw new IllegalStateException("No answer");
  }

  @Test
  void aCallCostsWhatItsResultSaysOrElseItsEstimate() {
    Contexts.with(POLICY, Model.class)
        .run(
            context -> {
              assertThat(
                      Stream.of(
                              0,
                              30,
                              250L,
                              "40",
                              2.5,
                              "0.01",
                              0.000123 * 1_000_000,
                              0.1 + 0.2 - 0.3,
                              123.00001f,
                              new BigDecimal("7.000001"))
                          .map(real -> costOf(context, model -> model.ask(() -> real))))
                  .containsExactly(0L, 30L, 250L, 40L, 3L, 1L, 123L, 0L, 123L, 8L);
              assertThat(
                      Stream.of(null, -5, -0.5, Double.NaN, 1e13, "many", List.of())
                          .map(real -> costOf(context, model -> model.ask(() -> real))))
                  .containsOnly(100L);
              assertThat(costOf(context, model -> model.ask(FinalCostTest::fail))).isEqualTo(100);
              assertThat(costOf(context, model -> model.stream(Flux.just(5, 7, 12)).blockLast()))
                  .isEqualTo(12);
              assertThat(costOf(context, model -> model.stream(Flux.just(5, 7, 12)).blockFirst()))
                  .isEqualTo(100);
              assertThat(costOf(context, model -> model.stream(Flux.empty()).blockLast()))
                  .isEqualTo(100);
            });
  }

  @Test
  void aCallThatCountDoesNotKeepCostsNothing() {
    Contexts.with(POLICY + "slidegate.policies.chat.count=#result > 10", Model.class)
        .run(
            context ->
                assertThat(
                        Stream.of(5, 20)
                            .map(real -> costOf(context, model -> model.ask(() -> real))))
                    .containsExactly(0L, 20L));
  }

  @Test
  @Tag("heavy")
  void noPlaceLeaksFromAHundredThousandCallsThatEndInEveryWay() {
    String tight =
        "slidegate.policies.chat.limit=3 concurrent\nslidegate.policies.chat.max-wait=1h\nslidegate.policies.chat.max-queue=2";
    Contexts.with(tight, Model.class)
        .run(
            context -> {
              Model model = context.getBean(Model.class);
              Limiter limiter = context.getBean(Registry.class).limiter("chat");
              AtomicInteger running = new AtomicInteger();
              LongAccumulator most = new LongAccumulator(Math::max, 0);
              Supplier<Object> work =
                  () -> {
                    most.accumulate(running.incrementAndGet());
                    LockSupport.parkNanos(1);
                    return running.decrementAndGet();
                  };
              List<Runnable> endings =
                  List.of(
                      () -> model.ask(work),
                      () -> model.ask(FinalCostTest::fail),
                      () ->
                          model
                              .later(CompletableFuture.failedFuture(new IOException()))
                              .cancel(false),
                      () -> abandon(model, result -> result.cancel(true)),
                      () ->
                          abandon(
                              model,
                              result -> result.completeExceptionally(new TimeoutException())),
                      () -> model.stream(Flux.never()).subscribe(null, refusal -> {}).dispose(),
                      () ->
                          model.stream(Flux.error(new IOException()))
                              .subscribe(null, failure -> {}),
                      model::refused,
                      () -> limiter.tryReserve("global", 1).close(),
                      () -> {
                        CompletableFuture<Permit> permit = limiter.reserveAsync("global", 1);
                        if (!permit.cancel(true)) {
                          permit.join().close();
                        }
                      });

              Race.sum(
                  8,
                  thread -> {
                    Random random = new Random(thread);
                    for (int call = 0; call < 12_500; call++) {
                      var unused = catchThrowable(endings.get(random.nextInt(endings.size()))::run);
                    }
                    return 0;
                  });

              await()
                  .until(
                      () ->
                          limiter.policy().local().openCalls().inFlight() == 0
                              && limiter.policy().waiting() == 0);
              assertThat(limiter.usage("global").rates().get(0).used()).isZero();
              assertThat(most.get()).isBetween(1L, 3L);
              assertThat(limiter.policy().counts().waits().count()).isPositive();

              List<Permit> held =
                  Stream.generate(() -> limiter.reserve("global", 1)).limit(3).toList();
              CompletableFuture<Permit> waiter = limiter.reserveAsync("global", 1);
              context.close();
              held.forEach(Permit::close);
              assertThat(waiter).failsWithin(Duration.ofSeconds(30));
              assertThat(limiter.policy().local().openCalls().inFlight()).isZero();
            });
  }

  @Test
  void waitersTakePlacesThatTheirLimitGainsWhileTheyWait() {
    Contexts.with(
            "slidegate.policies.chat.limit=1/1s\nslidegate.policies.chat.max-wait=1m", Model.class)
        .run(
            context -> {
              Limiter limiter = context.getBean(Registry.class).limiter("chat");
              limiter.acquire("global");
              var unused =
                  Stream.generate(
                          () -> context.getBean(Model.class).plain(new CompletableFuture<>()))
                      .limit(5)
                      .toList();

              limiter.override("global", "99/1s, 2 concurrent", null);

              await()
                  .until(
                      () ->
                          limiter.policy().local().openCalls().inFlight() == 2
                              && limiter.policy().waiting() == 3);
            });
  }

  public record Chunk(Integer tokens) {}

  @Test
  void aStreamCostsTheLastThatWasSaidAndIfCutOffAtLeastItsEstimate() {
    Flux<Object> answer = Flux.just(new Chunk(null), new Chunk(5000), new Chunk(null), "[DONE]");
    Flux<Object> cheap = Flux.just(new Chunk(7), "[DONE]");
    Contexts.with(POLICY, Model.class)
        .run(
            context -> {
              assertThat(costOf(context, model -> model.chunks(answer).blockLast()))
                  .isEqualTo(5000);
              assertThat(costOf(context, model -> model.chunks(answer).take(2).blockLast()))
                  .isEqualTo(5000);
              assertThat(
                      costOf(
                          context,
                          model ->
                              model
                                  .chunks(answer.concatWith(Flux.error(new IOException())))
                                  .blockLast()))
                  .isEqualTo(5000);
              assertThat(costOf(context, model -> model.chunks(answer).take(1).blockLast()))
                  .isEqualTo(100);
              assertThat(costOf(context, model -> model.chunks(cheap).blockLast())).isEqualTo(7);
              assertThat(costOf(context, model -> model.chunks(cheap).blockFirst())).isEqualTo(100);
            });
  }

  @Test
  void anEstimateIsRoundedUpToo() {
    Contexts.with(POLICY, Model.class)
        .run(
            context ->
                assertThat(
                        Stream.of(1.5, 0.000123 * 1_000_000)
                            .map(amount -> costOf(context, model -> model.spend(amount))))
                    .containsExactly(2L, 123L));
  }

  @Test
  void aJobHoldsItsPlaceThoughItsCallerHasTimedOut() {
    Contexts.with("slidegate.policies.chat.limit=1 concurrent", Model.class)
        .run(
            context -> {
              Model model = context.getBean(Model.class);
              CompletableFuture<Object> mayEnd = new CompletableFuture<>();

              List<Class<?>> failures = new ArrayList<>();
              for (int caller = 0; caller < 5; caller++) {
                failures.add(
                    catchThrowable(
                            model.supply(mayEnd::join).orTimeout(10, TimeUnit.MILLISECONDS)::join)
                        .getCause()
                        .getClass());
              }
              assertThat(failures.get(0)).isEqualTo(TimeoutException.class);
              assertThat(failures.subList(1, 5)).containsOnly(RateLimitExceededException.class);

              mayEnd.complete("done");
              await()
                  .ignoreExceptions()
                  .until(() -> model.supply(() -> "next").join().equals("next"));
            });
  }
}
