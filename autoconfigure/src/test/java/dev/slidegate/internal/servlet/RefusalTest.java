package dev.slidegate.internal.servlet;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import java.io.Writer;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.greenbytes.http.sfv.Parser;
import org.greenbytes.http.sfv.StringItem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.Ordered;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The answer that a client gets, in an application with a catch-all exception handler. */
class RefusalTest {

  @RestController
  static class Api {
    @GetMapping({
      "/filtered/**",
      "/rates",
      "/both-refuse",
      "/priced",
      "/broken",
      "/shadowed",
      "/bucket"
    })
    String plain() {
      return "ok";
    }

    @GetMapping("/annotated")
    @RateLimited("annotated")
    String annotated() {
      return "ok";
    }

    @GetMapping("/filtered/and-annotated")
    @RateLimited(limit = "5/1m", name = "inner")
    String twice() {
      return "ok";
    }

    @GetMapping("/future")
    @RateLimited(limit = "1/1m")
    CompletableFuture<String> future() {
      return CompletableFuture.completedFuture("ok");
    }

    @GetMapping("/mono")
    @RateLimited(limit = "1/1m")
    Mono<String> mono() {
      return Mono.just("ok");
    }

    @GetMapping(path = "/flux", produces = "text/event-stream")
    @RateLimited(limit = "1/1m")
    Flux<String> flux() {
      return Flux.just("o", "k");
    }

    @GetMapping(path = "/events", produces = "text/event-stream")
    @RateLimited(limit = "1/1m")
    SseEmitter events() {
      SseEmitter emitter = new SseEmitter();
      emitter.complete();
      return emitter;
    }

    @GetMapping("/writer")
    @RateLimited(limit = "0/1m")
    void writer(Writer out) {}

    @GetMapping("/export")
    @RateLimited(limit = "10/1m", cost = "#rows", name = "größe \"x\"")
    String export(@RequestParam long rows) {
      return "ok";
    }
  }

  @RestControllerAdvice
  @org.springframework.core.annotation.Order(Ordered.HIGHEST_PRECEDENCE)
  static class CatchAll {
    @ExceptionHandler(Exception.class)
    ResponseEntity<String> any(Exception e) {
      return ResponseEntity.internalServerError().body(e.getMessage());
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          """
        slidegate.http.headers=both
        slidegate.policies.filtered.paths=/filtered/**,/both-refuse
        slidegate.policies.filtered.limit=2/1m
        slidegate.policies.filtered.key=ip
        slidegate.policies.annotated.limit=2/1m
        slidegate.policies.slow.paths=/both-refuse
        slidegate.policies.slow.limit=2/1h
        slidegate.policies.slow.key=global
        slidegate.policies.rates.paths=/rates
        slidegate.policies.rates.limit=1/500ms, 5/1500ms, 1000/1d
        slidegate.policies.rates.key=ip
        slidegate.policies.priced.paths=/priced
        slidegate.policies.priced.limit=10/1m
        slidegate.policies.priced.key=ip
        slidegate.policies.priced.cost=#request.getParameter('rows')
        slidegate.policies.broken.paths=/broken
        slidegate.policies.broken.limit=10/1m
        slidegate.policies.broken.key=#request.getHeader('absent').trim()
        slidegate.policies.shadowed.paths=/shadowed
        slidegate.policies.shadowed.limit=1/1m
        slidegate.policies.shadowed.key=ip
        slidegate.policies.shadowed.max-wait=1h
        slidegate.policies.shadowed.mode=shadow
        slidegate.policies.bucket.paths=/bucket
        slidegate.policies.bucket.limit=100/1m
        slidegate.policies.bucket.key=ip
        slidegate.policies.bucket.algorithm=token-bucket
        """,
          Api.class,
          CatchAll.class);

  @ParameterizedTest
  @ValueSource(strings = {"filtered", "annotated"})
  void theFilterAndAnAnnotationAnswerAlike(String policy) {
    double refusedBefore = app.meter("rejections", policy, "reason", "limit");
    HttpResponse<String> first = app.get("/" + policy);
    app.get("/" + policy);
    app.time.advance(Duration.ofMillis(1500));
    HttpResponse<String> refused = app.get("/" + policy, "Accept", "text/html");

    assertThat(header(first, "RateLimit")).isEqualTo("\"%s\";r=1;t=60", policy);
    assertThat(header(first, "RateLimit-Policy")).isEqualTo("\"%s\";q=2;w=60", policy);
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(header(refused, "Retry-After")).isEqualTo("59");
    assertThat(header(refused, "RateLimit")).isEqualTo("\"%s\";r=0;t=59", policy);
    assertThat(header(refused, "RateLimit-Policy")).isEqualTo("\"%s\";q=2;w=60", policy);
    assertThat(header(refused, "Content-Type")).isEqualTo("application/problem+json");
    assertThat(header(refused, "Cache-Control")).isEqualTo("no-store");
    assertThat(refused.body())
        .isEqualTo(
            """
        {"type":"https://iana.org/assignments/http-problem-types#quota-exceeded","title":"Quota Exceeded","status":429,\
        "detail":"Too many requests. Retry-After says how many seconds to wait.","violated-policies":["%s"]}""",
            policy);
    assertThat(app.meter("rejections", policy, "reason", "limit")).isEqualTo(refusedBefore + 1);
    assertThat(app.meter("queue.length", policy)).isEqualTo(2);
    assertThat(app.meter("queue.longest", policy)).isEqualTo(2);
    assertThat(app.meter("keys", policy)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/future", "/mono", "/flux", "/events"})
  void anAsynchronousHandlerIsRefusedTheSameWay(String path) {
    HttpResponse<String> first = app.get(path);
    HttpResponse<String> refused = app.get(path);

    assertThat(first.statusCode()).isEqualTo(200);
    assertThat(header(first, "RateLimit")).endsWith(";r=0;t=60");
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(header(refused, "Retry-After")).isEqualTo("60");
    assertThat(header(refused, "Content-Type")).startsWith("application/problem+json");
  }

  @Test
  void aFilterPolicyAndAnAnnotationAreEachChargedOnce() {
    assertThat(header(app.get("/filtered/and-annotated"), "RateLimit"))
        .isEqualTo("\"filtered\";r=1;t=60, \"inner\";r=4;t=60");
  }

  @Test
  void twoRefusalsGiveTheLongerWaitAndBothNames() {
    app.statuses(2, "/both-refuse");
    HttpResponse<String> refused = app.get("/both-refuse");

    assertThat(header(refused, "Retry-After")).isEqualTo("3600");
    assertThat(JsonPath.<List<String>>read(refused.body(), "violated-policies"))
        .containsExactlyInAnyOrder("filtered", "slow");
  }

  @Test
  void severalRatesAndShortWindowsParseAsStructuredFields() {
    app.get("/rates");
    app.time.advance(Duration.ofMillis(7));
    HttpResponse<String> refused = app.get("/rates");

    assertThat(header(refused, "Retry-After")).isEqualTo("1");
    assertThat(Parser.parseList(header(refused, "RateLimit-Policy")).serialize())
        .isEqualTo("\"rates-500ms\";q=1, \"rates-1500ms\";q=5, \"rates-1d\";q=1000;w=86400");
    assertThat(Parser.parseList(header(refused, "RateLimit")).serialize())
        .isEqualTo("\"rates-500ms\";r=0;t=1, \"rates-1500ms\";r=4, \"rates-1d\";r=999");
  }

  @Test
  void anyPolicyNameStaysOneString() {
    assertThat(Parser.parseList(header(app.get("/export?rows=1"), "RateLimit")).get())
        .singleElement()
        .isInstanceOf(StringItem.class);
    assertThat(app.get("/export?rows=10").body()).contains("[\"größe \\\"x\\\"\"]");
  }

  @Test
  void numbersAreAsciiUnderAnyLocale() {
    Locale usual = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("th-TH-u-nu-thai"));
    try {
      app.statuses(2, "/annotated");

      assertThat(header(app.get("/annotated"), "Retry-After")).isEqualTo("60");
    } finally {
      Locale.setDefault(usual);
    }
  }

  @Test
  void aBucketDoesNotOverstateItsPace() {
    assertThat(header(app.get("/bucket"), "RateLimit")).isEqualTo("\"bucket\";r=99;t=60");
  }

  @Test
  void legacyHeadersResetInEpochSeconds() {
    long before = Instant.now().getEpochSecond();
    HttpResponse<String> response = app.get("/filtered/and-annotated");

    assertThat(header(response, "X-RateLimit-Limit")).isEqualTo("2");
    assertThat(header(response, "X-RateLimit-Remaining")).isEqualTo("1");
    assertThat(Long.parseLong(header(response, "X-RateLimit-Reset")))
        .isBetween(before + 60, Instant.now().getEpochSecond() + 61);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/writer",
        "/priced?rows=11",
        "/export?rows=11",
        "/priced?rows=99999999999999999999999"
      })
  void aCostThatCanNeverPassHasNoRetryAfter(String path) {
    HttpResponse<String> refused = app.get(path);

    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(header(refused, "Retry-After")).isNull();
    assertThat(refused.body()).contains("trying again will not help");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/priced?rows=-1",
        "/export?rows=-1",
        "/priced?rows=many",
        "/priced?rows=1.5",
        "/priced"
      })
  void aBadCostIsTheClientsFault(String path) {
    HttpResponse<String> response = app.get(path);

    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(response.body()).contains("must be a whole number");
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void anExpressionThatThrowsFailsTheCallAndNamesThePolicy(CapturedOutput log) {
    assertThat(app.status("/broken")).isEqualTo(500);
    assertThat(log).contains("Could not work out the key of rate limit policy broken");
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void refusalsAreNotLogged(CapturedOutput log) {
    assertThat(app.statuses(3, "/annotated")).endsWith(429);
    assertThat(app.statuses(3, "/filtered")).endsWith(429);
    assertThat(log).isEmpty();
  }

  @Test
  void aShadowPolicyOnlyCounts() {
    assertThat(app.statuses(2, "/shadowed")).containsExactly(200, 200);
    assertThat(app.get("/shadowed").headers().map().keySet())
        .noneMatch(name -> name.contains("ratelimit"));
    assertThat(app.meter("shadow.rejections", "shadowed")).isEqualTo(2);
    assertThat(app.meter("rejections", "shadowed")).isZero();
  }
}
