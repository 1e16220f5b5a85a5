package dev.slidegate.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.rule.HostPattern;
import dev.slidegate.support.App;
import dev.slidegate.support.Contexts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.restclient.RestClientCustomizer;
import org.springframework.boot.webclient.WebClientCustomizer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.mock.http.client.MockClientHttpResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

@Timeout(60)
class OutboundTest {
  private static final Partner PARTNER = new Partner();

  @RegisterExtension
  static final App APP =
      new App(
          """
          slidegate.policies.partner.hosts=HOST, *.cdn.example:8443
          slidegate.policies.partner.paths=/v1/**
          slidegate.policies.partner.exclude-paths=/v1/status
          slidegate.policies.partner.methods=GET
          slidegate.policies.partner.limit=3/1m
          slidegate.policies.partner.max-pause=2m
          slidegate.policies.paced.hosts=HOST
          slidegate.policies.paced.paths=/paced
          slidegate.policies.paced.limit=1/1s
          slidegate.policies.paced.max-wait=10s
          slidegate.policies.streams.hosts=HOST
          slidegate.policies.streams.paths=/stream
          slidegate.policies.streams.limit=1 concurrent
          slidegate.policies.accounts.hosts=HOST
          slidegate.policies.accounts.paths=/accounts/{id}
          slidegate.policies.accounts.key=path:id + param:region
          slidegate.policies.accounts.limit=1/1m
          slidegate.policies.accounts.count=#status != 404
          slidegate.policies.elsewhere.hosts=127.0.0.1:1, partner.example
          slidegate.policies.elsewhere.limit=0/1m
          slidegate.policies.routes.hosts=HOST
          slidegate.policies.routes.paths=/chat/users/{id}, /chat/**
          slidegate.policies.routes.key=host + route
          slidegate.policies.routes.limit=2/1m
          slidegate.policies.shared.hosts=HOST
          slidegate.policies.shared.paths=/shared
          slidegate.policies.shared.share-by=param:tenant
          slidegate.policies.shared.limit=10/1m
          """
              .replace("HOST", PARTNER.host()),
          Client.Services.class,
          Shop.class);

  @RestController
  static class Shop {
    private final RestClient partner;

    Shop(RestClient.Builder builder) {
      this.partner = builder.build();
    }

    @GetMapping("/v1/price")
    String price() {
      return partner.get().uri(PARTNER.uri("/v1/price")).retrieve().body(String.class);
    }
  }

  @BeforeEach
  void answerNormally() {
    PARTNER.answer(exchange -> Partner.reply(exchange, 200));
    PARTNER.arrivalNanos.clear();
  }

  @AfterAll
  static void stop() {
    PARTNER.close();
  }

  private static long passing(int calls, Client kind, String path) {
    Function<URI, String> client = kind.in(APP.context);
    return Contexts.passing(
        calls, () -> assertThat(client.apply(PARTNER.uri(path))).isEqualTo("hello"));
  }

  private static long remaining(String policy) {
    return APP.limiter(policy).peek("127.0.0.1").remaining();
  }

  private static long inFlight() {
    return APP.limiter("streams").usage("127.0.0.1").rates().get(0).used();
  }

  @ParameterizedTest
  @EnumSource
  void eachRequestIsChargedOnceAndARefusedOneIsNotSent(Client kind) {
    assertThat(passing(5, kind, "/v1/price")).isEqualTo(3);
    assertThat(PARTNER.arrivalNanos).hasSize(3);
    assertThat(passing(2, kind, "/v1/status") + passing(2, kind, "/v2/price")).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void aRefusalReachesTheCallerAndPausesTheKey(Client kind) {
    PARTNER.answer(exchange -> Partner.reply(exchange, 429, "Retry-After", "5"));
    assertThatThrownBy(() -> passing(1, kind, "/v1/price")).hasMessageContaining("429");
    PARTNER.answer(exchange -> Partner.reply(exchange, 200));

    APP.time.advance(Duration.ofMillis(4999));
    assertThat(passing(1, kind, "/v1/price")).isZero();
    APP.time.advance(Duration.ofMillis(1));
    assertThat(passing(1, kind, "/v1/price")).isOne();
    assertThat(PARTNER.arrivalNanos).hasSize(2);
  }

  @Test
  void noHeaderPausesForLongerThanMaxPause() {
    PARTNER.answer(
        exchange -> Partner.reply(exchange, 200, "RateLimit", "\"x\";r=0;t=" + "9".repeat(500)));

    assertThat(passing(2, Client.REST_CLIENT, "/v1/price")).isOne();
    assertThat(APP.limiter("partner").peek("127.0.0.1").retryAfter())
        .isEqualTo(Duration.ofMinutes(2));
  }

  @ParameterizedTest
  @EnumSource
  void aCallerWaitsItsTurn(Client kind) {
    passing(1, kind, "/paced");
    CompletableFuture<Long> second =
        CompletableFuture.supplyAsync(() -> passing(1, kind, "/paced"));
    await().until(() -> APP.bean(Registry.class).limiter("paced").policy().waiting() == 1);
    assertThat(PARTNER.arrivalNanos).hasSize(1);

    APP.time.advance(Duration.ofSeconds(1));

    assertThat(second.join()).isOne();
  }

  @Test
  void tenantsShareAPartnersLimit() {
    assertThat(passing(10, Client.REST_CLIENT, "/shared?tenant=noisy")).isEqualTo(9);
    assertThat(passing(2, Client.WEB_CLIENT, "/shared?tenant=quiet")).isOne();
  }

  @Test
  void keysAndCountReadTheOutgoingRequestAndItsAnswer() {
    PARTNER.answer(exchange -> Partner.reply(exchange, 404));
    assertThatThrownBy(() -> passing(1, Client.REST_CLIENT, "/accounts/7?region=eu"))
        .hasMessageContaining("404");
    PARTNER.answer(exchange -> Partner.reply(exchange, 200));

    assertThat(
            Stream.of("7?region=eu", "7?a&region=%65u", "7?region=us", "8?region=eu")
                .map(rest -> passing(1, Client.WEB_CLIENT, "/accounts/" + rest)))
        .containsExactly(1L, 0L, 1L, 1L);
  }

  @Test
  @SuppressWarnings("removal")
  void eachAttemptOfARetryIsChargedWhereverTheRetryStands() {
    ClientHttpRequestInterceptor twice =
        (request, body, execution) -> {
          execution.execute(request, body).close();
          return execution.execute(request, body);
        };
    ExchangeFilterFunction again =
        (request, next) ->
            next.exchange(request)
                .flatMap(first -> first.releaseBody().then(next.exchange(request)));
    URI uri = PARTNER.uri("/v1/price");
    List<Runnable> calls =
        List.of(
            () ->
                APP.bean(RestClient.Builder.class)
                    .clone()
                    .requestInterceptor(twice)
                    .build()
                    .get()
                    .uri(uri)
                    .retrieve()
                    .toBodilessEntity(),
            () ->
                APP.bean(org.springframework.boot.restclient.RestTemplateBuilder.class)
                    .interceptors(twice)
                    .build()
                    .getForObject(uri, String.class),
            () ->
                APP.bean(WebClient.Builder.class)
                    .filter(again)
                    .build()
                    .get()
                    .uri(uri)
                    .retrieve()
                    .toBodilessEntity()
                    .block(),
            () ->
                APP.bean(WebClient.Builder.class)
                    .build()
                    .get()
                    .uri(uri)
                    .retrieve()
                    .toBodilessEntity()
                    .repeat(1)
                    .blockLast());

    for (Runnable call : calls) {
      APP.bean(WindowRegistry.class).resetAll();
      call.run();
      assertThat(remaining("partner")).isOne();
    }
  }

  @Test
  @SuppressWarnings("removal")
  void customizersThatMeetOnOneClientChargeOnce() {
    RestClient.Builder blocking =
        RestClient.builder(
            APP.bean(org.springframework.boot.restclient.RestTemplateBuilder.class).build());
    WebClient.Builder reactive = APP.bean(WebClient.Builder.class).build().mutate();
    APP.context
        .getBeansOfType(RestClientCustomizer.class)
        .values()
        .forEach(customizer -> customizer.customize(blocking));
    APP.context
        .getBeansOfType(WebClientCustomizer.class)
        .values()
        .forEach(customizer -> customizer.customize(reactive));

    blocking.build().get().uri(PARTNER.uri("/v1/price")).retrieve().toBodilessEntity();
    reactive.build().get().uri(PARTNER.uri("/v1/price")).retrieve().toBodilessEntity().block();

    assertThat(remaining("partner")).isOne();
  }

  @Test
  void aStreamedResponseHoldsItsPlaceUntilItIsClosed() throws IOException {
    List<com.sun.net.httpserver.HttpExchange> open = new CopyOnWriteArrayList<>();
    PARTNER.answer(
        exchange -> {
          open.add(exchange);
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write("first\n".getBytes(StandardCharsets.UTF_8));
          exchange.getResponseBody().flush();
        });

    ClientHttpResponse response =
        APP.bean(RestClient.Builder.class)
            .build()
            .get()
            .uri(PARTNER.uri("/stream"))
            .exchange((request, answer) -> answer, false);
    assertThat(response.getBody().read()).isEqualTo('f');
    assertThat(passing(1, Client.WEB_CLIENT, "/stream")).isZero();
    open.get(0).close();
    response.close();
    assertThat(inFlight()).isZero();

    List<String> lines = new CopyOnWriteArrayList<>();
    Disposable reading =
        APP.bean(WebClient.Builder.class)
            .build()
            .get()
            .uri(PARTNER.uri("/stream"))
            .retrieve()
            .bodyToFlux(String.class)
            .subscribe(lines::add);
    await().until(() -> lines.contains("first"));
    assertThat(inFlight()).isOne();
    reading.dispose();
    await().until(() -> inFlight() == 0);
  }

  @ParameterizedTest
  @EnumSource
  void aPlaceIsFreeAfterAWholeAnswerAndAfterABrokenConnection(Client kind) {
    assertThat(passing(3, kind, "/stream")).isEqualTo(3);

    PARTNER.answer(
        exchange -> {
          throw new IOException("The partner hangs up");
        });
    assertThatThrownBy(() -> passing(1, kind, "/stream")).isInstanceOf(RuntimeException.class);
    assertThat(inFlight()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"resends", "throws", "replaces"})
  void aResponseThatAnInterceptorOrAFilterLeavesOpenLosesItsPlace(String what) {
    ClientHttpRequestInterceptor interceptor =
        (request, body, execution) -> {
          execution.execute(request, body);
          return switch (what) {
            case "resends" -> execution.execute(request, body);
            case "throws" -> throw new UnsupportedOperationException("hello");
            default -> new MockClientHttpResponse("hello".getBytes(StandardCharsets.UTF_8), 200);
          };
        };
    ExchangeFilterFunction filter =
        (request, next) ->
            next.exchange(request)
                .flatMap(
                    first ->
                        switch (what) {
                          case "resends" -> next.exchange(request);
                          case "throws" -> Mono.error(new UnsupportedOperationException("hello"));
                          default ->
                              Mono.just(ClientResponse.create(HttpStatus.OK).body("hello").build());
                        });
    URI uri = PARTNER.uri("/stream");
    RestClient blocking =
        APP.bean(RestClient.Builder.class).requestInterceptor(interceptor).build();
    WebClient reactive = APP.bean(WebClient.Builder.class).filter(filter).build();

    for (Mono<String> call :
        List.of(
            Mono.fromCallable(() -> blocking.get().uri(uri).retrieve().body(String.class)),
            reactive.get().uri(uri).retrieve().bodyToMono(String.class))) {
      assertThat(
              call.onErrorResume(
                      UnsupportedOperationException.class, thrown -> Mono.just(thrown.getMessage()))
                  .block())
          .isEqualTo("hello");
      assertThat(inFlight()).isZero();
    }
  }

  @Test
  void aRouteIsTheMethodAndTheTemplateWithoutItsQuery() {
    String base = PARTNER.uri("/chat").toString();
    RestClient blocking = APP.bean(RestClient.Builder.class).baseUrl(base).build();
    WebClient reactive = APP.bean(WebClient.Builder.class).baseUrl(base).build();

    blocking.get().uri("/rooms/{id}", 1).retrieve().toBodilessEntity();
    reactive.get().uri("/rooms/{id}?page={page}", 2, 3).retrieve().toBodilessEntity().block();
    assertThatThrownBy(() -> blocking.get().uri("/rooms/{id}", 3).retrieve().toBodilessEntity())
        .isInstanceOf(RateLimitExceededException.class);
    assertThat(APP.limiter("routes").peek("127.0.0.1|GET /chat/rooms/{id}").allowed()).isFalse();

    PARTNER.answer(exchange -> Partner.reply(exchange, 200, "X-RateLimit-Remaining", "0"));
    blocking.delete().uri("/rooms/{id}", 1).retrieve().toBodilessEntity();
    assertThat(
            Stream.of("DELETE /chat/rooms/{id}", "GET /chat/files")
                .map(route -> APP.limiter("routes").peek("127.0.0.1|" + route).allowed()))
        .containsExactly(false, true);
  }

  @ParameterizedTest
  @EnumSource
  void withoutATemplateItIsThePolicysPattern(Client kind) {
    assertThat(
            Stream.of("users/1", "users/2", "users/3", "a", "b", "c")
                .map(path -> passing(1, kind, "/chat/" + path)))
        .containsExactly(1L, 1L, 0L, 1L, 1L, 0L);
  }

  @Test
  void anIncomingRequestHasNoRoute() {
    Contexts.with(
            "slidegate.policies.in.limit=1/s\nslidegate.policies.in.paths=/**\nslidegate.policies.in.key=route")
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("has route, which only a policy with hosts"));
  }

  @Test
  void aCustomerGetsA503ThatNamesNoPolicy() {
    assertThat(APP.statuses(2, "/v1/price")).containsOnly(200);
    assertThat(APP.get("/v1/price").headers().map())
        .doesNotContainKeys("ratelimit", "ratelimit-policy");

    HttpResponse<String> refused = APP.get("/v1/price");

    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(App.header(refused, "Retry-After")).isEqualTo("60");
    assertThat(refused.body() + refused.headers().map())
        .doesNotContainIgnoringCase("partner", "ratelimit");
  }

  @Test
  void withNoSuchPolicyNoClientIsTouched() {
    Contexts.with("slidegate.policies.own.limit=1/s\nslidegate.policies.own.outbound=true")
        .withConfiguration(
            AutoConfigurations.of(
                org.springframework.boot.restclient.autoconfigure.RestClientAutoConfiguration
                    .class))
        .run(
            context -> {
              RestClient.Builder builder = context.getBean(RestClient.Builder.class);
              assertThat(builder).hasSameClassAs(RestClient.builder());
              builder.requestInterceptors(interceptors -> assertThat(interceptors).isEmpty());
            });
  }

  @ParameterizedTest
  @CsvSource({
    "api.example, https://API.example./x, true",
    "api.example, http://user:secret@api.example:81, true",
    "api.example, https://api.example@other.example/, false",
    "api.example, https://myapi.example/, false",
    "api.example:443, https://api.example/, true",
    "api.example:443, http://api.example/, false",
    "*.cdn.example:8443, https://a.b.cdn.example:8443/, true",
    "*.cdn.example, https://cdn.example/, false",
    "*.cdn.example, https://acdn.example/, false",
    "price_service, http://price_service:8080/, true",
    "b\u00fccher.example, https://xn--bcher-kva.example/, true",
    "[::1]:80, http://[0:0:0:0:0:0:0:1]/, true",
    "api.example, /relative, false"
  })
  void hostsMatchAsPeopleExpect(String pattern, URI uri, boolean matches) {
    assertThat(
            new OutgoingExchange(
                    uri, org.springframework.http.HttpMethod.GET, uri, new HttpHeaders(), null)
                .goesTo(HostPattern.parse(pattern)))
        .isEqualTo(matches);
  }
}
