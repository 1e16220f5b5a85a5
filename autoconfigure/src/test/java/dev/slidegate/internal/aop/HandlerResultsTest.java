package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimited;
import dev.slidegate.Usage;
import dev.slidegate.support.App;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class HandlerResultsTest {
  public record Chunk(Integer tokens) {}

  @RestController
  static class Handlers {
    private static final Flux<Object> ANSWER =
        Flux.just(new Chunk(null), new Chunk(5000), "[DONE]").delayElements(Duration.ofMillis(5));

    private final List<CompletableFuture<String>> calls = new CopyOnWriteArrayList<>();
    @Autowired Partner partner;

    List<CompletableFuture<String>> calls() {
      return calls;
    }

    private static ResponseEntity<Flux<Object>> entity(Flux<Object> body) {
      return ResponseEntity.accepted()
          .header("Model", "small")
          .contentType(MediaType.TEXT_EVENT_STREAM)
          .body(body);
    }

    @GetMapping("/entity")
    @RateLimited("chat")
    ResponseEntity<Flux<Object>> plain() {
      return entity(ANSWER);
    }

    @GetMapping("/mono")
    @RateLimited("chat")
    Mono<ResponseEntity<Flux<Object>>> mono() {
      return Mono.just(entity(ANSWER));
    }

    @GetMapping("/endless")
    @RateLimited("chat")
    ResponseEntity<Flux<Object>> endless() {
      return entity(
          Flux.concat(
              ANSWER,
              Flux.interval(Duration.ofMillis(10)).onBackpressureDrop().map(tick -> "more")));
    }

    @GetMapping("/fan-out")
    @RateLimited(limit = "9/1s")
    String fanOut() {
      IntStream.range(0, 500).forEach(call -> calls.add(partner.call()));
      return "sent";
    }
  }

  static class Partner {
    @RateLimited("partner")
    CompletableFuture<String> call() {
      return CompletableFuture.completedFuture("answered");
    }
  }

  private static final String POLICIES =
      """
      slidegate.max-memory=4MB
      slidegate.policies.chat.limit=1000000/1h, 1 concurrent
      slidegate.policies.chat.cost=100
      slidegate.policies.chat.final-cost=#result.tokens
      slidegate.policies.partner.limit=500/1m
      slidegate.policies.partner.max-wait=5m
      slidegate.policies.partner.max-queue=1000
      """;

  private static void awaitCost(App app, String path) {
    await()
        .alias(path)
        .untilAsserted(
            () ->
                assertThat(app.limiter("chat").usage("global").rates())
                    .extracting(Usage.Rate::used)
                    .containsExactly(5000L, 0L));
    app.limiter("chat").reset("global");
  }

  @ParameterizedTest
  @EnumSource(names = {"TOMCAT", "NETTY"})
  void aResponseEntityAroundAStreamMakesNoDifference(App.Server server) throws IOException {
    try (App app = new App(server, POLICIES, Handlers.class, Partner.class)) {
      // Spring MVC streams no body that it gets asynchronously.
      for (String path :
          server == App.Server.NETTY ? List.of("/entity", "/mono") : List.of("/entity")) {
        HttpResponse<String> response = app.get(path);

        assertThat(response.statusCode()).isEqualTo(202);
        assertThat(App.header(response, "Model")).isEqualTo("small");
        assertThat(response.body()).contains("5000", "[DONE]");
        awaitCost(app, path);
      }
      try (Socket leaves = app.open("GET /endless")) {
        assertThat(
                new BufferedReader(
                        new InputStreamReader(leaves.getInputStream(), StandardCharsets.UTF_8))
                    .lines()
                    .anyMatch(line -> line.contains("[DONE]")))
            .isTrue();
      }
      awaitCost(app, "/endless");
    }
  }

  /** Were each counted as a whole request, max-memory would hold about thirty. */
  @Test
  void allOfOneRequestsAsynchronousCallsWait() {
    try (App app = new App(POLICIES, Handlers.class, Partner.class)) {
      app.limiter("partner").charge("global", 500);

      assertThat(app.status("/fan-out")).isEqualTo(200);

      List<CompletableFuture<String>> calls = app.bean(Handlers.class).calls();
      assertThat(calls).hasSize(500).noneMatch(CompletableFuture::isDone);
      app.time.advance(Duration.ofMinutes(2));
      assertThat(calls.stream().map(CompletableFuture::join)).containsOnly("answered");
    }
  }
}
