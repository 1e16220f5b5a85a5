package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import com.jayway.jsonpath.JsonPath;
import dev.slidegate.RateLimited;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.support.App;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** What the endpoint and the traces need from a web stack, on both. */
class WebStacksTest {
  private static final String API = "/ops/limits/api";
  private static final String JSON = "Content-Type: application/json";

  @RestController
  static class Shop {
    @GetMapping("/search")
    @RateLimited("search")
    Mono<String> search() {
      return Mono.just("ok");
    }
  }

  /** Keeps the tags of the spans that a real tracer finishes. */
  static class Spans extends SpanHandler {
    final List<Map<String, String>> tags = new CopyOnWriteArrayList<>();

    @Override
    public boolean end(TraceContext context, MutableSpan span, Cause cause) {
      return tags.add(Map.copyOf(span.tags()));
    }
  }

  static class Traces {
    @Bean
    Tracing tracing(Spans spans) {
      return Tracing.newBuilder().addSpanHandler(spans).build();
    }

    @Bean
    DefaultTracingObservationHandler spanPerObservation(Tracing tracing) {
      return new DefaultTracingObservationHandler(
          new BraveTracer(
              tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext())));
    }
  }

  @Nested
  class OnTomcat extends Laws {
    OnTomcat() {
      super(App.Server.TOMCAT);
    }
  }

  @Nested
  class OnNetty extends Laws {
    OnNetty() {
      super(App.Server.NETTY);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Laws {
    private final App.Server server;
    private App app;

    Laws(App.Server server) {
      this.server = server;
    }

    @BeforeAll
    void start() {
      app =
          new App(
              server,
              """
              management.endpoints.web.exposure.include=slidegate
              management.endpoints.web.base-path=/ops
              management.endpoints.web.path-mapping.slidegate=limits
              management.endpoint.slidegate.access=unrestricted
              slidegate.policies.api.paths=/api
              slidegate.policies.api.limit=1/1m
              slidegate.policies.api.key=ip
              slidegate.policies.search.limit=1/1m
              slidegate.policies.search.key=header:X-API-Key
              """,
              Shop.class,
              Spans.class,
              Traces.class);
    }

    @AfterAll
    void stop() {
      app.close();
    }

    private static String statusLine(Socket socket) throws IOException {
      return new BufferedReader(
              new InputStreamReader(socket.getInputStream(), StandardCharsets.ISO_8859_1))
          .readLine();
    }

    @ParameterizedTest
    @ValueSource(
        strings = {"POST " + API, "POST /ops/%6Cimits;a=b/api", "DELETE " + API, "GET /ops/limits"})
    void aHugeBodyIsRefusedBeforeAnyOfItIsSent(String request) throws IOException {
      try (Socket socket = app.open(request, JSON, "Content-Length: 19000000")) {
        assertThat(statusLine(socket)).contains(" 413");
      }
    }

    @Test
    void aBodyOfUnknownLengthIsRefusedOnceItPassesTheBound() throws IOException {
      try (Socket socket = app.open("POST " + API, JSON, "Transfer-Encoding: chunked")) {
        String fields = "{" + "\"a\":\"b\",".repeat(3000);
        socket
            .getOutputStream()
            .write(
                (Integer.toHexString(fields.length()) + "\r\n" + fields + "\r\n")
                    .getBytes(StandardCharsets.ISO_8859_1));

        assertThat(statusLine(socket)).contains(" 413");
      }
    }

    @Test
    void aKeyInTheQueryOrANullOneLeavesThePolicyAlone() {
      assertThat(
              Stream.of(
                      app.send(
                          "POST",
                          API + "?key=203.0.113.7",
                          "{\"limit\": \"5/1m\"}",
                          "Content-Type",
                          "application/json"),
                      app.send(
                          "POST",
                          API + "?key=",
                          "{\"limit\": \"6/1m\"}",
                          "Content-Type",
                          "application/json"),
                      app.send(
                          "POST",
                          API + "?key",
                          "{\"limit\": \"7/1m\"}",
                          "Content-Type",
                          "application/json"),
                      app.send(
                          "POST",
                          API,
                          "{\"key\": null, \"limit\": \"8/1m\"}",
                          "Content-Type",
                          "application/json"))
                  .map(HttpResponse::statusCode))
          .containsExactly(200, 400, 400, 400);

      assertThat(app.limiter("api").peek("203.0.113.7").limit()).isEqualTo(5);
      assertThat(app.limiter("api").peek("203.0.113.8").limit()).isEqualTo(1);
    }

    @Test
    void aFinalSlashLeadsToTheDashboard() {
      assertThat(App.header(app.get("/ops/limits/"), "Location")).isEqualTo("../limits");
    }

    @Test
    void onlyARefusedRequestsSpanSaysWhoRefusedItAndNoMeterDoes() {
      app.limiter("search").pause("sk-live-0123456789-wxyz", Duration.ofMinutes(1));
      String label = JsonPath.read(app.get("/ops/limits/search").body(), "$.closed.items[0].label");

      assertThat(app.statuses(2, "/api")).containsExactly(404, 429);
      assertThat(app.status("/search", "X-API-Key", "sk-live-0123456789-wxyz")).isEqualTo(429);

      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(app.bean(Spans.class).tags)
                      .filteredOn(tags -> tags.containsKey("slidegate.policy"))
                      .extracting(
                          tags ->
                              Stream.of(
                                      "status",
                                      "slidegate.policy",
                                      "slidegate.reason",
                                      "slidegate.key")
                                  .map(tags::get)
                                  .toList())
                      .containsExactlyInAnyOrder(
                          List.of("429", "api", "limit", "127.0.0.1"),
                          List.of("429", "search", "paused", label)));
      assertThat(app.bean(MeterRegistry.class).getMeters())
          .allMatch(meter -> meter.getId().getTag("slidegate.key") == null);
    }
  }
}
