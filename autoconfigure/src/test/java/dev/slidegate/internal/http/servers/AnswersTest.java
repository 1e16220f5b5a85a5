package dev.slidegate.internal.http.servers;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a refused client gets, in an application with a catch-all exception handler. */
class AnswersTest extends OnEachServer {
  private static final String BROWSER =
      "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
  private static final String FRIEND = "https://app.example";

  static class Stock {
    @RateLimited(limit = "1/1m", name = "stock")
    public int getCount() {
      return 3;
    }

    @RateLimited(limit = "1/1m", name = "later", key = "ip")
    public Mono<String> later() {
      return Mono.just("ok");
    }

    @RateLimited("partner")
    public Mono<String> partner() {
      return Mono.just("ok");
    }
  }

  static class PartnerBusy extends RuntimeException {
    private static final long serialVersionUID = 1L;

    PartnerBusy(Throwable cause) {
      super(cause);
    }
  }

  @RestController
  static class Api {
    private final Stock stock;

    Api(Stock stock) {
      this.stock = stock;
    }

    @GetMapping({"/filtered/{id}", "/locked", "/busy", "/teapot", "/both", "/nothing", "/priced"})
    String filtered() {
      return "ok";
    }

    @GetMapping("/cors")
    @CrossOrigin(origins = FRIEND, exposedHeaders = "X-Total")
    String cors() {
      return "ok";
    }

    @GetMapping("/plain")
    @RateLimited(limit = "1/1m", name = "plain")
    String plain() {
      return "ok";
    }

    @GetMapping("/future")
    @RateLimited(limit = "1/1m", name = "future")
    CompletableFuture<String> future() {
      return CompletableFuture.completedFuture("ok");
    }

    @GetMapping("/mono")
    @RateLimited(limit = "1/1m", name = "mono")
    Mono<String> mono() {
      return Mono.just("ok");
    }

    @GetMapping(path = "/flux", produces = "text/event-stream")
    @RateLimited(limit = "1/1m", name = "flux")
    Flux<String> flux() {
      return Flux.just("o", "k");
    }

    @GetMapping("/stock")
    int stock() {
      return stock.getCount();
    }

    @GetMapping("/later")
    Mono<String> later() {
      return stock.later();
    }

    @GetMapping("/partner")
    Mono<String> partner() {
      return stock.partner();
    }

    @GetMapping("/fallback")
    @RateLimited(limit = "1/1m", fallback = "cached")
    String fresh() {
      return "fresh";
    }

    String cached() {
      return "cached";
    }

    @GetMapping("/wrapped/{how}")
    int wrapped(@PathVariable String how) {
      try {
        return stock.getCount();
      } catch (RateLimitExceededException e) {
        throw switch (how) {
          case "own" -> new PartnerBusy(e);
          case "status" -> new ResponseStatusException(HttpStatus.BAD_GATEWAY, "busy", e);
          default -> new IllegalStateException(new CompletionException(e));
        };
      }
    }
  }

  @Controller
  static class Pages {
    private final Stock stock;

    Pages(Stock stock) {
      this.stock = stock;
    }

    @GetMapping("/view")
    String view(Model model) {
      model.addAttribute("stock", stock);
      return "stock";
    }
  }

  @Controller
  static class Shaped {
    @GetMapping("/shaped/filtered")
    @ResponseBody
    String filtered() {
      return "ok";
    }

    @GetMapping("/shaped/annotated")
    @ResponseBody
    @RateLimited(limit = "1/1m", name = "annotated")
    Mono<String> annotated() {
      return Mono.just("ok");
    }

    @GetMapping("/shaped/partner")
    @ResponseBody
    @RateLimited("partner")
    Mono<String> partner() {
      return Mono.just("ok");
    }

    @ExceptionHandler(produces = "application/json")
    ResponseEntity<Map<String, Object>> json(RateLimitExceededException refusal) {
      return ResponseEntity.status(420)
          .header("Retry-After", "7")
          .body(Map.of("slowDown", refusal.policies()));
    }

    @ExceptionHandler(produces = "text/html")
    String page(RateLimitExceededException refusal, Model model) {
      model.addAttribute("policy", refusal.decision().policy());
      return "slow";
    }
  }

  @Controller
  static class Redirecting {
    @GetMapping("/redirecting")
    @ResponseBody
    String filtered() {
      return "ok";
    }

    @ExceptionHandler(RateLimitExceededException.class)
    String away() {
      return "redirect:/login?locked";
    }
  }

  @RestController
  static class WithOwnCatchAll {
    @GetMapping("/local")
    @RateLimited(limit = "1/1m", name = "local")
    String plain() {
      return "ok";
    }

    @ExceptionHandler
    ResponseEntity<String> any(Exception e) {
      return ResponseEntity.internalServerError().build();
    }
  }

  @RestControllerAdvice
  @Order(0)
  static class Errors {
    @ExceptionHandler
    ResponseEntity<String> any(Exception e) {
      return ResponseEntity.status(
              e instanceof ResponseStatusException own ? own.getStatusCode().value() : 500)
          .body("caught");
    }

    @ExceptionHandler
    ResponseEntity<String> busy(PartnerBusy e) {
      return ResponseEntity.status(504).build();
    }
  }

  @Override
  App start(App.Server server) {
    return new App(
        server,
        """
        spring.mustache.prefix=classpath:/dev/slidegate/pages/
        spring.web.resources.static-locations=classpath:/dev/slidegate/pages/static/
        """
            + policies(
                """
                filtered: paths=/filtered/*,/shaped/filtered,/redirecting,/cors,/both | limit=1/1m | key=ip
                locked: paths=/locked,/both | limit=1/15m | key=ip | status=423 | message=Locked <b>for now</b> – sorry.
                busy: paths=/busy | limit=1/1m | key=ip | status=503
                teapot: paths=/teapot | limit=1/1m | key=ip | status=418
                nothing: paths=/nothing | limit=0/1m | key=ip
                priced: paths=/priced | limit=5/1m | key=ip | cost=#ip
                partner: limit=1/1m | outbound=true
                """),
        Stock.class,
        Api.class,
        Pages.class,
        Shaped.class,
        Redirecting.class,
        WithOwnCatchAll.class,
        Errors.class);
  }

  @ParameterizedTest
  @CsvSource({
    "/filtered/1, filtered",
    "/plain, plain",
    "/future, future",
    "/mono, mono",
    "/flux, flux",
    "/stock, stock",
    "/later, later",
    "/local, local",
    "/wrapped/anyhow, stock",
    "/view, stock"
  })
  void everySourceOfARefusalAnswersAlike(String path, String policy) {
    assertThat(app.status(path)).isEqualTo(200);
    HttpResponse<String> refused = app.get(path);
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(
            Stream.of(
                    "Retry-After", "RateLimit", "RateLimit-Policy", "Cache-Control", "Content-Type")
                .map(name -> header(refused, name)))
        .containsExactly(
            "60",
            "\"" + policy + "\";r=0;t=60",
            "\"" + policy + "\";q=1;w=60",
            "no-store",
            "application/problem+json");
    assertThat(refused.body())
        .isEqualTo(
            """
        {"type":"https://iana.org/assignments/http-problem-types#quota-exceeded","title":"Quota Exceeded","status":429,\
        "detail":"Too many requests. Retry-After says how many seconds to wait.","violated-policies":["%s"]}""",
            policy);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/filtered/1", "/plain", "/future", "/mono", "/flux"})
  void anAdmittedRequestIsToldWhatIsLeft(String path) {
    assertThat(header(app.get(path), "RateLimit")).endsWith(";r=0;t=60");
  }

  @Test
  void aFallbackAnswersInTheHandlersPlace() {
    assertThat(second("/fallback").body()).isEqualTo("cached");
  }

  @Test
  void aRefusalThatTheApplicationWrapsOnPurposeIsItsOwnToAnswer() {
    assertThat(statusesOf("/stock", "/wrapped/own", "/wrapped/status"))
        .containsExactly(200, 504, 502);
  }

  @ParameterizedTest
  @CsvSource({"/filtered/1, filtered", "/plain, plain", "/mono, mono", "/view, stock"})
  void aBrowserGetsTheApplicationsErrorPage(String path, String policy) {
    HttpResponse<String> refused = second(path, "Accept", BROWSER);
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(refused.body())
        .isEqualTo("<p>Own page: 429 after 60 s for %s at %s</p>\n", policy, path);
    assertThat(header(refused, "Content-Type")).startsWith("text/html");
    assertThat(header(refused, "Retry-After")).isEqualTo("60");
  }

  @Test
  void orItsStaticPageForTheSeries() {
    assertThat(second("/busy", "Accept", BROWSER))
        .extracting(HttpResponse::statusCode, HttpResponse::body)
        .containsExactly(503, "<p>Own static page</p>\n");
  }

  @Test
  void orAPlainPageOnWhichTheMessageStaysText() {
    HttpResponse<String> refused = second("/locked", "Accept", BROWSER);
    assertThat(refused.statusCode()).isEqualTo(423);
    assertThat(refused.body())
        .contains(
            "<p>Locked &lt;b&gt;for now&lt;/b&gt; – sorry. Please try again in 15 minutes.</p>");
  }

  @Test
  void aPageThatFailsLeavesTheRefusalARefusal() {
    HttpResponse<String> refused = second("/teapot", "Accept", BROWSER);
    assertThat(refused.statusCode()).isEqualTo(418);
    assertThat(refused.body()).contains("Too many requests. Please try again in 60 seconds.");
  }

  @Test
  void ofSeveralPoliciesTheOneWithTheLongestWaitSpeaks() {
    HttpResponse<String> refused = second("/both");
    assertThat(refused.statusCode()).isEqualTo(423);
    assertThat(JsonPath.<Map<String, Object>>read(refused.body(), "$"))
        .containsEntry("status", 423)
        .containsEntry("detail", "Locked <b>for now</b> – sorry.");
  }

  @Test
  void aLimitOfZeroSaysThatItAllowsNothing() {
    HttpResponse<String> refused = app.get("/nothing");
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(refused.body()).contains("The limit allows nothing");
    assertThat(header(refused, "Retry-After")).isNull();
  }

  @Test
  void aCostThatIsNoNumberIsTheClientsFault() {
    assertThat(app.status("/priced")).isEqualTo(400);
  }

  @ParameterizedTest
  @ValueSource(strings = {"filtered", "annotated"})
  void theApplicationsHandlersAreChosenByWhatTheyProduce(String policy) {
    HttpResponse<String> json = second("/shaped/" + policy, "Accept", "application/json");
    assertThat(json)
        .extracting(HttpResponse::statusCode, HttpResponse::body)
        .containsExactly(420, "{\"slowDown\":[\"" + policy + "\"]}");
    assertThat(header(json, "Retry-After")).isEqualTo("7");
    assertThat(app.get("/shaped/" + policy, "Accept", BROWSER))
        .extracting(HttpResponse::statusCode, HttpResponse::body)
        .containsExactly(429, "<p>Slow down, says " + policy + "</p>\n");
    assertThat(app.get("/shaped/" + policy, "Accept", "text/plain").body())
        .contains("quota-exceeded");
  }

  @Test
  void aHandlerMayRedirectTheFiltersRefusal() {
    HttpResponse<String> refused = second("/redirecting");
    assertThat(refused.statusCode()).isEqualTo(isReactive() ? 303 : 302);
    assertThat(header(refused, "Location")).endsWith("/login?locked");
  }

  @Test
  void aPageOfAnAllowedOriginCanReadBothSetsOfHeaders() {
    for (int status : List.of(200, 429)) {
      assertThat(
              app.send(
                      "OPTIONS",
                      "/cors",
                      "",
                      "Origin",
                      FRIEND,
                      "Access-Control-Request-Method",
                      "GET")
                  .statusCode())
          .isEqualTo(200);
      HttpResponse<String> answer = app.get("/cors", "Origin", FRIEND);
      assertThat(answer.statusCode()).isEqualTo(status);
      assertThat(header(answer, "Access-Control-Allow-Origin")).isEqualTo(FRIEND);
      assertThat(header(answer, "Access-Control-Expose-Headers").split(", "))
          .containsExactlyInAnyOrder("X-Total", "Retry-After", "RateLimit", "RateLimit-Policy");
    }
    HttpResponse<String> foreign = app.get("/cors", "Origin", "https://other.example");
    assertThat(foreign.statusCode()).isEqualTo(429);
    assertThat(header(foreign, "Access-Control-Allow-Origin")).isNull();
  }

  @Test
  void theServersMetersShowThePatternThatRefused() {
    second("/filtered/7");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        app.bean(MeterRegistry.class)
                            .get("http.server.requests")
                            .tag("status", "429")
                            .timers())
                    .extracting(timer -> timer.getId().getTag("uri"))
                    .contains("/filtered/*")
                    .doesNotContain("UNKNOWN", "/filtered/{id}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/partner", "/shaped/partner"})
  void theApplicationsOwnOutboundLimitIsNotItsCustomers(String path) {
    HttpResponse<String> refused = second(path, "Accept", "application/json");
    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(header(refused, "Retry-After")).isEqualTo("60");
    assertThat(refused.headers().map() + refused.body())
        .doesNotContainIgnoringCase("partner")
        .doesNotContainIgnoringCase("ratelimit");
  }
}
