package dev.slidegate.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import com.jayway.jsonpath.JsonPath;
import com.sun.net.httpserver.HttpServer;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.WindowRegistry;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Import;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

/** The sample's limits, over real HTTP and real Spring Security. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@Import(ManualTimeSource.class)
class LimitsTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @LocalServerPort int port;
  @Autowired WindowRegistry registry;
  @Autowired ManualTimeSource time;
  @Autowired Plans plans;
  @Autowired CoverFetcher covers;
  @Autowired StockController stock;
  @MockitoSpyBean PasswordEncoder passwords;

  @BeforeEach
  void forgetEarlierTests() {
    registry.resetAll();
  }

  private HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private long passing(int calls, HttpRequest.Builder request) {
    return IntStream.range(0, calls)
        .filter(call -> send(request).join().statusCode() != 429)
        .count();
  }

  private double meter(String nameAndTags) {
    return JsonPath.read(
        send(to("/actuator/metrics/slidegate." + nameAndTags)).join().body(),
        "measurements[0].value");
  }

  private HttpRequest.Builder as(String user, String password, String path) {
    return to(path)
        .header(
            "Authorization",
            "Basic "
                + Base64.getEncoder()
                    .encodeToString((user + ":" + password).getBytes(StandardCharsets.UTF_8)));
  }

  @Test
  void theReadmesLoopShowsRefusalsAndTheirMeters() {
    double refusedBefore = meter("rejections");

    assertThat(passing(7, to("/api/suggestion"))).isEqualTo(5);
    assertThat(meter("rejections")).isEqualTo(refusedBefore + 2);
    assertThat(meter("queue.length?tag=policy:CatalogController.suggestion")).isEqualTo(5);
  }

  @Test
  void anAddressGetsAHundredAMinuteHoweverItSpellsThePath() {
    assertThat(passing(60, to("/api/books")) + passing(60, to("/%61pi/books"))).isEqualTo(100);
  }

  @Test
  void plansSetTheSearchLimitAndAShadowPolicyOnlyWatches() {
    double shadowBefore = meter("shadow.rejections");
    HttpRequest.Builder search = to("/api/search").header("X-API-Key", "customer");

    assertThat(passing(12, search)).isEqualTo(10);
    plans.change("customer", "pro");
    assertThat(passing(30, search)).isEqualTo(30);
    assertThat(registry.limiter("search").peek("customer").remaining()).isEqualTo(60);
    assertThat(meter("shadow.rejections")).isEqualTo(shadowBefore + 12);
  }

  @Test
  void aFreeKeyGetsAThousandADay() {
    for (int second = 0; second < 100; second++) {
      registry.limiter("search").acquire("thrifty", 10);
      time.advance(Duration.ofSeconds(1));
    }

    assertThat(passing(1, to("/api/search").header("X-API-Key", "thrifty"))).isZero();
  }

  @Test
  void anExportCostsItsRows() {
    assertThat(
            Stream.of(6000, 5000, 4000, -1)
                .map(
                    rows ->
                        send(as("reader", "password", "/account/export?rows=" + rows))
                            .join()
                            .statusCode()))
        .containsExactly(200, 429, 200, 400);
    assertThat(passing(1, as("writer", "password", "/account/export?rows=1"))).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "basic", "form"})
  void ofTwentyParallelGuessesFiveReachThePasswordCheck(String way) {
    for (int login = 0; login < 7; login++) {
      assertThat(send(login(way, "reader", "password")).join().statusCode()).isIn(200, 204, 302);
    }
    await().until(() -> registry.limiter(way + "-login").peek("reader").remaining() == 5);

    List<HttpRequest.Builder> guesses =
        IntStream.range(0, 20)
            .mapToObj(guess -> login(way, guess % 2 == 0 ? "reader" : "READER", "guess"))
            .toList();
    List<Integer> statuses =
        guesses.stream().map(this::send).toList().stream()
            .map(answer -> answer.join().statusCode())
            .toList();

    assertThat(statuses).filteredOn(status -> status == 429).hasSize(15);
    verify(passwords, times(5)).matches(eq("guess"), any());
    assertThat(passing(1, login(way, "reader", "password"))).isZero();
    assertThat(passing(1, login(way, "writer", "password"))).isEqualTo(1);
  }

  private HttpRequest.Builder login(String way, String user, String password) {
    return switch (way) {
      case "basic" -> as(user, password, "/account");
      case "json" ->
          to("/api/login")
              .header("Content-Type", "application/json")
              .POST(
                  HttpRequest.BodyPublishers.ofString(
                      "{\"username\":\"%s\",\"password\":\"%s\"}".formatted(user, password)));
      default -> {
        HttpResponse<String> form = send(to("/login")).join();
        String token =
            form.body().replaceAll("(?s).*name=\"_csrf\"[^>]*value=\"([^\"]*)\".*", "$1");
        yield to("/login")
            .header("Content-Type", "application/x-www-form-urlencoded")
            .header(
                "Cookie",
                form.headers().firstValue("Set-Cookie").orElseThrow().replaceAll(";.*", ""))
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "username=%s&password=%s&_csrf=%s".formatted(user, password, token)));
      }
    };
  }

  @Test
  void refusalsDoNotOpenTheCircuitBreaker() {
    List<String> answers =
        Stream.generate(() -> send(to("/api/stock")).join().body()).limit(30).toList();

    assertThat(answers).filteredOn(answer -> answer.startsWith("Usually")).hasSize(25);
    assertThat(stock.breaker().getState()).isEqualTo(CircuitBreaker.State.CLOSED);
    assertThat(stock.breaker().getMetrics().getNumberOfBufferedCalls()).isEqualTo(5);
  }

  @Test
  void coversAreFetchedAtEachHostsOwnPace() throws IOException {
    List<HttpServer> hosts = List.of(host(), host());
    try {
      long start = time.nanos();
      List<CompletableFuture<byte[]>> fetches =
          Stream.of(0, 1, 0, 0)
              .map(
                  host ->
                      covers.fetch(
                          URI.create(
                              "http://127.0.0.1:"
                                  + hosts.get(host).getAddress().getPort()
                                  + "/emma.png")))
              .toList();
      List<Long> servedAtMillis = new ArrayList<>();
      for (CompletableFuture<byte[]> fetch : fetches) {
        time.advance(Duration.ofMillis(servedAtMillis.size() < 2 ? 0 : 500));
        servedAtMillis.add(
            (ByteBuffer.wrap(fetch.orTimeout(20, TimeUnit.SECONDS).join()).getLong() - start)
                / 1_000_000);
      }

      assertThat(servedAtMillis).containsExactly(0L, 0L, 500L, 1000L);
    } finally {
      hosts.forEach(host -> host.stop(0));
    }
  }

  /** A server whose every picture is the time at which it was asked for. */
  private HttpServer host() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, Long.BYTES);
          exchange
              .getResponseBody()
              .write(ByteBuffer.allocate(Long.BYTES).putLong(time.nanos()).array());
          exchange.close();
        });
    server.start();
    return server;
  }
}
