package dev.slidegate.internal.servlet;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

class OwnHandlerTest {

  @RestController
  static class Api {
    @GetMapping("/filtered")
    void filtered() {}

    @GetMapping(path = "/annotated", produces = "text/csv")
    @RateLimited(limit = "1/1m", name = "annotated")
    void annotated() {}
  }

  @RestController
  static class Local {
    @GetMapping("/local")
    void local() {}

    @ExceptionHandler(RateLimitExceededException.class)
    ResponseEntity<String> refused() {
      return ResponseEntity.status(420).header("Retry-After", "7").body("local");
    }
  }

  @RestControllerAdvice
  static class Errors {
    @ExceptionHandler
    Map<String, Object> refused(RateLimitExceededException refusal) {
      return Map.of("slowDown", refusal.policies());
    }
  }

  @Test
  void oneHandlerShapesBothKindsOfRefusalAheadOfACatchAll() {
    try (App app =
        new App(
            """
        slidegate.http.headers=none
        slidegate.policies.filtered.paths=/filtered,/local
        slidegate.policies.filtered.limit=1/1m
        slidegate.policies.filtered.key=ip
        """,
            Api.class,
            Local.class,
            RefusalTest.CatchAll.class,
            Errors.class)) {
      for (String policy : List.of("filtered", "annotated")) {
        app.get("/" + policy);
        HttpResponse<String> refused = app.get("/" + policy);

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.body()).isEqualTo("{\"slowDown\":[\"%s\"]}", policy);
        assertThat(header(refused, "Retry-After")).isEqualTo("60");
        assertThat(header(refused, "RateLimit")).isNull();
      }
      HttpResponse<String> local = app.get("/local");
      assertThat(local)
          .extracting(HttpResponse::statusCode, HttpResponse::body)
          .containsExactly(420, "local");
      assertThat(header(local, "Retry-After")).isEqualTo("7");
    }
  }
}
