package dev.slidegate.internal.http.servers;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * However a request ends, its calls end with it, once. Each test runs on the filter and on an
 * annotation.
 */
class EndsTest extends OnEachServer {
  private static final String CLIENT = "127.0.0.1";

  @RestController
  static class Api {
    private final AtomicInteger running = new AtomicInteger();
    private volatile CompletableFuture<String> gate = new CompletableFuture<>();

    int running() {
      return running.get();
    }

    CompletableFuture<String> closeGate() {
      gate = new CompletableFuture<>();
      return gate;
    }

    @GetMapping({"/filter/{policy}/{end}", "/quota/{end}"})
    Mono<ResponseEntity<String>> answer(@PathVariable String end) {
      return switch (end) {
        case "thrown" -> throw new IllegalStateException("A failure that nothing handles");
        case "error" -> Mono.error(new IllegalStateException("A failure that nothing handles"));
        case "status-error" -> Mono.error(new ResponseStatusException(HttpStatus.CONFLICT));
        case "held" ->
            Mono.fromFuture(gate, true)
                .doOnSubscribe(unused -> running.incrementAndGet())
                .doFinally(unused -> running.decrementAndGet())
                .map(ResponseEntity::ok);
        default -> Mono.just(ResponseEntity.status(Integer.parseInt(end)).body("four"));
      };
    }

    @GetMapping("/annotation/places/{end}")
    @RateLimited("annotation-places")
    Mono<ResponseEntity<String>> places(@PathVariable String end) {
      return answer(end);
    }

    @GetMapping("/annotation/failures/{end}")
    @RateLimited("annotation-failures")
    Mono<ResponseEntity<String>> failures(@PathVariable String end) {
      return answer(end);
    }

    @GetMapping("/annotation/metered/{end}")
    @RateLimited("annotation-metered")
    Mono<ResponseEntity<String>> metered(@PathVariable String end) {
      return answer(end);
    }

    @GetMapping("/annotation/queue/{end}")
    @RateLimited("annotation-queue")
    Mono<ResponseEntity<String>> queue(@PathVariable String end) {
      return answer(end);
    }

    @GetMapping(path = "/filter/{policy}/stream", produces = "text/event-stream")
    Flux<String> stream() {
      return Flux.interval(Duration.ofMillis(5))
          .onBackpressureDrop()
          .map(String::valueOf)
          .doOnSubscribe(unused -> running.incrementAndGet())
          .doFinally(unused -> running.decrementAndGet());
    }

    @GetMapping(path = "/annotation/places/stream", produces = "text/event-stream")
    @RateLimited("annotation-places")
    Flux<String> placedStream() {
      return stream();
    }

    @GetMapping(path = "/annotation/metered/stream", produces = "text/event-stream")
    @RateLimited("annotation-metered")
    Flux<String> meteredStream() {
      return stream();
    }

    @GetMapping(path = "/filter/metered/chunks", produces = "text/event-stream")
    Flux<String> chunks() {
      return Flux.just("three", "four").delayElements(Duration.ofMillis(1));
    }

    @GetMapping("/filter/places/inner")
    @RateLimited(limit = "0/1s")
    void refusedFurtherOn() {}

    @GetMapping("/annotation/places/inner")
    @RateLimited("annotation-places")
    void plain(@RequestParam int absent) {}

    @GetMapping("/plain/{end}")
    @RateLimited("annotation-places")
    String plainValue(@PathVariable String end) {
      return answer(end).block().getBody();
    }

    /** Like most blocking work, it ignores an interrupt. */
    @GetMapping("/plain/stubborn")
    @RateLimited("annotation-places")
    String stubborn() {
      running.incrementAndGet();
      try {
        return gate.join();
      } finally {
        running.decrementAndGet();
      }
    }

    @GetMapping("/plain/queue/200")
    @RateLimited("plain-queue")
    void plainQueue() {}

    @GetMapping("/annotation/queue/invalid")
    @RateLimited("annotation-queue")
    void invalid(@RequestParam int absent) {}

    @GetMapping("/filter/queue/invalid")
    void alsoInvalid(@RequestParam int absent) {}

    /** Only Spring MVC puts a time limit on a request. */
    @GetMapping("/filter/places/timeout")
    DeferredResult<String> timeout() {
      return new DeferredResult<>(200L);
    }

    @GetMapping("/annotation/places/timeout")
    @RateLimited("annotation-places")
    DeferredResult<String> annotatedTimeout() {
      return timeout();
    }
  }

  @Component("plans")
  static class Plans {
    public Mono<String> limitOf(String key) {
      return Mono.delay(Duration.ofMillis(1)).thenReturn("2/1m, 1000/month, 5 concurrent");
    }
  }

  @Override
  App start(App.Server server) {
    return new App(
        server,
        policies(
            """
            filter-places: paths=/filter/places/* | limit=1 concurrent | key=ip
            annotation-places: limit=1 concurrent | key=ip
            plain-queue: limit=1/1s | key=ip | max-wait=1m | max-queue=1
            plain-requests: paths=/plain/* | limit=9 concurrent | key=ip
            filter-failures: paths=/filter/failures/* | limit=10/1m | key=ip | count=#status == 409 or #status == 500
            annotation-failures: limit=10/1m | key=ip | count=#status == 409 or #status == 500
            filter-metered: paths=/filter/metered/* | limit=100/1m, 9 concurrent | key=ip | cost=10 | final-cost=#status - 196
            annotation-metered: limit=100/1m, 9 concurrent | key=ip | cost=10 | final-cost=#result.body.length()
            filter-queue: paths=/filter/queue/* | limit=1/1s | key=ip | max-wait=1m | max-queue=1
            annotation-queue: limit=1/1s | key=ip | max-wait=1m | max-queue=1
            quota: paths=/quota/* | limit=1/1m | key=ip | limit-from=@plans.limitOf(#key)
            """),
        Api.class,
        Plans.class);
  }

  private long used(String policy, String window) {
    return app.limiter(policy).usage(CLIENT).rates().stream()
        .filter(rate -> rate.window().equals(window))
        .findFirst()
        .orElseThrow()
        .used();
  }

  private void awaitUsed(String policy, String window, long expected) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .untilAsserted(() -> assertThat(used(policy, window)).isEqualTo(expected));
  }

  @ParameterizedTest
  @ValueSource(strings = {"filter", "annotation"})
  void aPlaceIsHeldUntilTheResponseIsDone(String by) {
    CompletableFuture<String> gate = app.bean(Api.class).closeGate();
    CompletableFuture<HttpResponse<String>> held =
        app.sendAsync("GET", "/" + by + "/places/held", "");
    await().until(() -> app.bean(Api.class).running() == 1);

    HttpResponse<String> refused = app.get("/" + by + "/places/200");
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(
            Stream.of("Retry-After", "RateLimit-Policy", "RateLimit")
                .map(name -> header(refused, name)))
        .containsExactly(
            "1",
            "\"" + by + "-places\";q=1;qu=\"concurrent-requests\"",
            "\"" + by + "-places\";r=0");
    gate.complete("ok");
    assertThat(held.join().statusCode()).isEqualTo(200);
    awaitUsed(by + "-places", "concurrent", 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"filter", "annotation"})
  void noPlaceLeaksHoweverARequestIsAnswered(String by) {
    Map<String, Integer> ends =
        new HashMap<>(
            Map.of(
                "200",
                200,
                "404",
                404,
                "thrown",
                500,
                "error",
                500,
                "status-error",
                409,
                "inner",
                by.equals("filter") ? 429 : 400));
    if (!isReactive()) {
      ends.put("timeout", 503);
    }
    ends.forEach(
        (end, status) -> {
          assertThat(app.status("/" + by + "/places/" + end)).as(end).isEqualTo(status);
          awaitUsed(by + "-places", "concurrent", 0);
        });
  }

  @ParameterizedTest
  @CsvSource({"200, 200", "thrown, 500"})
  void norForAHandlerOfAPlainValue(String end, int status) {
    assertThat(app.status("/plain/" + end)).isEqualTo(status);
    awaitUsed("annotation-places", "concurrent", 0);
  }

  @Test
  void aBlockingHandlerKeepsItsPlaceAfterItsClientLeft() throws IOException {
    CompletableFuture<String> gate = app.bean(Api.class).closeGate();
    Socket client = app.open("GET /plain/stubborn");
    await().until(() -> app.bean(Api.class).running() == 1);
    client.close();
    if (isReactive()) {
      await().until(() -> app.meter("in.flight", "plain-requests") == 0);
    }

    long places = used("annotation-places", "concurrent");
    gate.complete("ok");

    assertThat(places).isEqualTo(1);
    awaitUsed("annotation-places", "concurrent", 0);
  }

  @ParameterizedTest
  @CsvSource({"filter, 1", "annotation, 0"})
  void onlyTheFilterCountsAnInvalidRequest(String by, int counted) {
    assertThat(app.status("/" + by + "/queue/invalid")).isEqualTo(400);
    assertThat(used(by + "-queue", "1s")).isEqualTo(counted);
  }

  @ParameterizedTest
  @CsvSource({"filter, places", "annotation, places", "filter, metered", "annotation, metered"})
  void aClientThatLeavesInTheMiddleOfAStreamEndsItsCallAndKeepsTheEstimate(String by, String kind)
      throws IOException {
    String policy = by + "-" + kind;
    try (Socket client = app.open("GET /" + by + "/" + kind + "/stream")) {
      assertThat(new String(client.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
          .endsWith("200");
      assertThat(used(policy, "concurrent")).isEqualTo(1);
    }
    awaitUsed(policy, "concurrent", 0);
    await().until(() -> app.bean(Api.class).running() == 0);
    if (kind.equals("metered")) {
      assertThat(used(policy, "1m")).isEqualTo(10);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"filter", "annotation"})
  void theFinalCostReplacesTheEstimateUnlessTheCallFails(String by) {
    app.get("/" + by + "/metered/200");
    awaitUsed(by + "-metered", "1m", 4);
    app.get("/" + by + "/metered/error");
    awaitUsed(by + "-metered", "concurrent", 0);
    assertThat(used(by + "-metered", "1m")).isEqualTo(14);
  }

  @ParameterizedTest
  @ValueSource(strings = {"200", "chunks"})
  void aConnectionThatClosesAfterItsResponseIsNoClientThatLeft(String end) throws IOException {
    try (Socket client = app.open("GET /filter/metered/" + end, "Connection: close")) {
      assertThat(new String(client.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
          .contains("four");
    }
    awaitUsed("filter-metered", "1m", 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"filter", "annotation"})
  void countSeesTheStatusThatTheClientGot(String by) {
    Stream.of("200", "409", "404", "status-error", "thrown", "error", "200")
        .forEach(end -> app.get("/" + by + "/failures/" + end));
    awaitUsed(by + "-failures", "1m", 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"filter", "annotation"})
  void aRequestWaitsForItsTurn(String by) {
    String path = "/" + by + "/queue/200";
    app.get(path);
    CompletableFuture<HttpResponse<String>> waiting = app.sendAsync("GET", path, "");
    await().until(() -> app.meter("queue.waiting", by + "-queue") == 1);
    assertThat(app.status(path)).isEqualTo(429);
    app.time.advance(Duration.ofSeconds(1));
    assertThat(waiting.join().statusCode()).isEqualTo(200);
  }

  /** A servlet container learns of it only when it writes, so there the turn is taken as usual. */
  @ParameterizedTest
  @ValueSource(strings = {"filter", "annotation", "plain"})
  void aClientThatLeavesWhileItWaitsLeavesNoWaiterBehind(String by) throws IOException {
    String policy = by + "-queue";
    app.get("/" + by + "/queue/200");
    Socket client = app.open("GET /" + by + "/queue/200");
    await().until(() -> app.meter("queue.waiting", policy) == 1);
    client.close();
    if (isReactive()) {
      await().until(() -> app.meter("queue.waiting", policy) == 0);
    }
    app.time.advance(Duration.ofSeconds(1));
    await().until(() -> app.meter("queue.waiting", policy) == 0);
    awaitUsed(policy, "1s", isReactive() ? 0 : 1);
  }

  @Test
  void aLimitMayComeLaterAndEachOfItsPartsIsAnItem() {
    app.time.advanceTo(Instant.parse("2031-02-28T00:00:00Z"));
    HttpResponse<String> first = app.get("/quota/200");
    assertThat(header(first, "RateLimit-Policy"))
        .isEqualTo(
            "\"quota-1m\";q=2;w=60, \"quota-month\";q=1000;w=2419200, \"quota-concurrent\";q=5;qu=\"concurrent-requests\"");
    assertThat(header(first, "RateLimit"))
        .isEqualTo(
            "\"quota-1m\";r=1;t=60, \"quota-month\";r=999;t=86400, \"quota-concurrent\";r=4");
    assertThat(app.statuses(2, "/quota/200")).containsExactly(200, 429);
  }
}
