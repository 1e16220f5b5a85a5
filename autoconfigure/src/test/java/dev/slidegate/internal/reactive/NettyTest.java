package dev.slidegate.internal.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** What only WebFlux has. */
class NettyTest {
  private static final int WAITERS = 10_000;

  @RestController
  static class Api {
    @GetMapping({"/queue", "/tiered", "/address"})
    Mono<String> thread() {
      return Mono.just(Thread.currentThread().getName());
    }

    @RateLimited(limit = "1/1m", key = "header:X-Key", name = "service")
    public Mono<String> service() {
      return Mono.just("ok");
    }

    final CompletableFuture<String> gate = new CompletableFuture<>();
    final AtomicInteger running = new AtomicInteger();

    @GetMapping("/slow")
    @RateLimited(limit = "9999/1m, 9999 concurrent", name = "slow")
    String slow() {
      running.incrementAndGet();
      return gate().join();
    }

    CompletableFuture<String> gate() {
      return gate;
    }

    int running() {
      return running.get();
    }

    @GetMapping("/spent")
    @RateLimited(limit = "1/1m", key = "#id", name = "spent")
    String spent(@RequestParam String id) {
      return id;
    }

    @ExceptionHandler
    ResponseEntity<Void> any(Exception e) {
      return ResponseEntity.internalServerError().build();
    }
  }

  @Component("plans")
  static class Plans {
    public Mono<String> current() {
      return Mono.deferContextual(context -> Mono.just(context.get("plan")));
    }
  }

  static class Routes {
    @Bean
    RouterFunction<ServerResponse> routes(Api api) {
      return RouterFunctions.route()
          .GET("/functional", request -> api.service().flatMap(ServerResponse.ok()::bodyValue))
          .build();
    }

    @Bean
    @Order(-200)
    WebFilter plan() {
      return (exchange, chain) ->
          chain.filter(exchange).contextWrite(context -> context.put("plan", "pro"));
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          App.Server.NETTY,
          """
      server.http2.enabled=true
      server.request.header.forwarded.strategy=web-server
      management.server.port=0
      management.server.address=127.0.0.1
      slidegate.max-memory=512MB
      slidegate.policies.queue.paths=/queue
      slidegate.policies.queue.limit=10000/1s
      slidegate.policies.queue.key=global
      slidegate.policies.queue.max-wait=1m
      slidegate.policies.queue.max-queue=10000
      slidegate.policies.tiered.paths=/tiered
      slidegate.policies.tiered.limit=1/1m
      slidegate.policies.tiered.key=ip
      slidegate.policies.tiered.tier=@plans.current()
      slidegate.policies.tiered.tiers.pro=2/1m
      slidegate.policies.address.paths=/address,/actuator/**
      slidegate.policies.address.limit=1/1m
      slidegate.policies.address.key=ip
      """,
          Api.class,
          Plans.class,
          Routes.class);

  @Test
  void tenThousandWaitingRequestsHoldNoThreadEachAndGoOnOnTheirEventLoop() {
    app.limiter("queue").acquire("global", WAITERS);
    int threads = ManagementFactory.getThreadMXBean().getThreadCount();
    // HTTP/2, since a socket at each end of every request would exhaust the open files.
    ConnectionProvider pool =
        ConnectionProvider.builder("waiters")
            .maxConnections(200)
            .pendingAcquireMaxCount(-1)
            .pendingAcquireTimeout(Duration.ofMinutes(3))
            .build();
    try {
      HttpClient client =
          HttpClient.create(pool).protocol(HttpProtocol.H2C).host("127.0.0.1").port(app.port());
      CompletableFuture<List<String>> answers =
          Flux.range(0, WAITERS)
              .flatMap(
                  unused -> client.get().uri("/queue").responseContent().aggregate().asString(),
                  WAITERS)
              .collectList()
              .toFuture();
      await()
          .atMost(Duration.ofMinutes(3))
          .until(() -> answers.isDone() || app.meter("queue.waiting", "queue") == WAITERS);

      assertThat(answers).isNotDone();
      assertThat(ManagementFactory.getThreadMXBean().getThreadCount())
          .isLessThan(threads + 4 * Runtime.getRuntime().availableProcessors() + 20);
      app.time.advance(Duration.ofSeconds(1));
      assertThat(answers.join())
          .hasSize(WAITERS)
          .allMatch(thread -> thread.startsWith("reactor-http"));
    } finally {
      pool.dispose();
    }
  }

  @Test
  void whileEveryWorkerIsBusyARefusalComesAtOnceAndTheQueueIsBounded() {
    int admitted = Workers.RUNNING + Workers.WAITING;
    Api api = app.bean(Api.class);
    assertThat(app.status("/spent?id=7")).isEqualTo(200);
    ConnectionProvider pool =
        ConnectionProvider.builder("slow").maxConnections(20).pendingAcquireMaxCount(-1).build();
    try {
      HttpClient client =
          HttpClient.create(pool).protocol(HttpProtocol.H2C).host("127.0.0.1").port(app.port());
      CompletableFuture<List<Integer>> statuses =
          Flux.range(0, admitted)
              .flatMap(
                  unused ->
                      client
                          .get()
                          .uri("/slow")
                          .responseSingle(
                              (response, body) -> body.then(Mono.just(response.status().code()))),
                  admitted)
              .collectList()
              .toFuture();
      await().atMost(Duration.ofMinutes(1)).until(() -> app.meter("in.flight", "slow") == admitted);

      assertThat(app.status("/spent?id=7")).isEqualTo(429);
      assertThat(app.get("/slow"))
          .matches(busy -> busy.statusCode() == 503 && "1".equals(App.header(busy, "Retry-After")));
      assertThat(app.limiter("slow").usage("global").rates())
          .allMatch(rate -> rate.used() == admitted);
      assertThat(api.running()).isEqualTo(Workers.RUNNING);

      api.gate().complete("ok");
      assertThat(statuses.join()).hasSize(admitted).containsOnly(200);
      assertThat(app.status("/slow")).isEqualTo(200);
    } finally {
      api.gate().complete("ok");
      pool.dispose();
    }
  }

  @Test
  void aTierThatComesAsAMonoSeesTheRequestsContext() {
    assertThat(app.statuses(3, "/tiered")).containsExactly(200, 200, 429);
  }

  @Test
  void aServiceBehindAFunctionalRouteKnowsTheRequestAndItsRefusalIsA429() {
    assertThat(Stream.of("a", "b", "a").map(key -> app.status("/functional", "X-Key", key)))
        .containsExactly(200, 200, 429);
  }

  @Test
  void aClientCannotChooseItsAddressThoughNettyBelievesIt() {
    assertThat(
            Stream.of("203.0.113.1", "203.0.113.2")
                .map(client -> app.status("/address", "X-Forwarded-For", client)))
        .containsExactly(200, 429);
  }

  @Test
  void theManagementPortIsNotLimited() {
    int port =
        app.context.getEnvironment().getRequiredProperty("local.management.port", Integer.class);
    Mono<Integer> status =
        HttpClient.newConnection()
            .host("127.0.0.1")
            .port(port)
            .get()
            .uri("/actuator")
            .response()
            .map(response -> response.status().code());
    assertThat(status.repeat(1).collectList().block()).containsExactly(200, 200);
  }
}
