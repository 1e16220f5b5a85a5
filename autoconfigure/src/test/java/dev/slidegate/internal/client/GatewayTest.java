package dev.slidegate.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.support.App;
import dev.slidegate.support.Sockets;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * Spring Cloud Gateway ahead of a backend, whose answer each request's own path and headers choose.
 */
class GatewayTest {
  private static final AtomicInteger REACHED = new AtomicInteger();

  private static final DisposableServer BACKEND =
      HttpServer.create()
          .host("127.0.0.1")
          .handle(
              (request, response) -> {
                REACHED.incrementAndGet();
                if (request.uri().endsWith("/ws")) {
                  return response.sendWebsocket((in, out) -> in.receive().then());
                }
                response
                    .status(request.requestHeaders().getInt("X-Status", 200))
                    .header("X-Cost", "70")
                    .header("Retry-After", "5");
                return response.sendString(
                    Flux.just("hello")
                        .concatWith(
                            request.uri().endsWith("/endless") ? Flux.never() : Flux.empty()));
              })
          .bindNow();

  @RegisterExtension
  static final App APP =
      new App(
          App.Server.NETTY,
          """
          spring.cloud.gateway.server.webflux.filter.json-to-grpc.enabled=false
          ROUTES[0].id=balanced
          ROUTES[0].uri=lb://books
          ROUTES[0].predicates[0]=Path=/balanced/**
          ROUTES[1].id=retried
          ROUTES[1].uri=http://HOST
          ROUTES[1].predicates[0]=Path=/places/retried
          ROUTES[1].filters[0]=Retry=2
          ROUTES[2].id=all
          ROUTES[2].uri=http://HOST
          ROUTES[2].predicates[0]=Path=/**
          ROUTES[2].filters[0]=RemoveResponseHeader=X-Cost
          ROUTES[2].filters[1]=RewritePath=/public/,/v1/
          slidegate.policies.metered.paths=/metered/*
          slidegate.policies.metered.limit=1000/1m
          slidegate.policies.metered.key=global
          slidegate.policies.metered.cost=10
          slidegate.policies.metered.final-cost=#response.headers.getFirst('X-Cost')
          slidegate.policies.sockets.paths=/ws
          slidegate.policies.sockets.limit=2 concurrent
          slidegate.policies.sockets.key=ip
          slidegate.policies.clients.paths=/public/once
          slidegate.policies.clients.limit=1/1m
          slidegate.policies.clients.key=ip
          slidegate.policies.backend.hosts=HOST
          slidegate.policies.backend.paths=/v1/**
          slidegate.policies.backend.limit=3/1m
          slidegate.policies.places.hosts=HOST
          slidegate.policies.places.paths=/places/*
          slidegate.policies.places.limit=9/1m, 2 concurrent
          slidegate.policies.service.hosts=books
          slidegate.policies.service.limit=1/1m
          """
              .replace("ROUTES", "spring.cloud.gateway.server.webflux.routes")
              .replace("HOST", "127.0.0.1:" + BACKEND.port()),
          Balancer.class);

  /** Picks an instance, as Spring Cloud LoadBalancer's filter does. */
  static class Balancer implements GlobalFilter, Ordered {
    @Override
    public int getOrder() {
      return 10_100;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
      exchange
          .getAttributes()
          .computeIfPresent(
              ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR,
              (name, url) ->
                  URI.create(
                      url.toString().replace("lb://books", "http://127.0.0.1:" + BACKEND.port())));
      return chain.filter(exchange);
    }
  }

  @BeforeEach
  void forget() {
    REACHED.set(0);
  }

  @AfterAll
  static void stop() {
    BACKEND.disposeNow();
  }

  private static long used(String policy, String key) {
    return APP.limiter(policy).usage(key).rates().get(0).used();
  }

  private static Socket midBody(String path) throws IOException {
    Socket client = APP.open("GET " + path);
    assertThat(new String(client.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
        .endsWith("200");
    return client;
  }

  @Test
  void aHeaderThatTheRouteRemovesStillTellsTheCost() {
    assertThat(App.header(APP.get("/metered/whole"), "X-Cost")).isNull();
    await().untilAsserted(() -> assertThat(used("metered", "global")).isEqualTo(70));
  }

  @Test
  void andSoItDoesIfTheClientLeavesInTheMiddleOfTheBody() throws IOException {
    midBody("/metered/endless").close();
    await().untilAsserted(() -> assertThat(used("metered", "global")).isEqualTo(70));
  }

  @Test
  void hostsCoversABackendByThePathThatItGets() {
    assertThat(APP.statuses(3, "/public/books")).containsOnly(200);
    HttpResponse<String> refused = APP.get("/public/books");

    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(App.header(refused, "Retry-After")).isEqualTo("60");
    assertThat(REACHED).hasValue(3);
  }

  @Test
  void andAServiceByTheNameThatItsRouteGivesIt() {
    assertThat(APP.statuses(2, "/balanced/books")).containsExactly(200, 503);
  }

  @Test
  void aBackendsRefusalPausesItButTheGatewaysOwnHeadersDoNot() {
    assertThat(App.header(APP.get("/public/once"), "RateLimit")).contains("r=0");
    assertThat(APP.statuses(2, "/public/books", "X-Status", "429")).containsExactly(429, 503);
    APP.time.advance(Duration.ofSeconds(5));
    assertThat(APP.status("/public/books")).isEqualTo(200);
  }

  @Test
  void eachAttemptIsChargedAndGivesItsPlaceToTheNext() {
    assertThat(APP.status("/places/retried", "X-Status", "500")).isEqualTo(500);
    assertThat(used("places", "127.0.0.1")).isEqualTo(REACHED.get()).isEqualTo(3);
    await().until(() -> APP.meter("in.flight", "places") == 0);
  }

  @Test
  void aBackendsPlaceIsHeldUntilItsBodyEnds() throws IOException {
    try (Socket unused = midBody("/places/endless")) {
      assertThat(APP.meter("in.flight", "places")).isOne();
    }
    await().until(() -> APP.meter("in.flight", "places") == 0);
  }

  @ParameterizedTest
  @CsvSource({"/ws, sockets, 429", "/places/ws, places, 503"})
  void aWebSocketHoldsItsPlaceUntilItCloses(String path, String policy, int status) {
    Sockets.assertTwoHoldTheirPlaces(APP, path, policy, status);
  }
}
