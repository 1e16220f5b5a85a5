package dev.slidegate.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** What works on every web server. A subclass supplies the controller. */
public abstract class WebLaws {
  protected static final String[] POLICY = {
    "slidegate.policies.api.paths=/api/**",
    "slidegate.policies.api.limit=1/1m",
    "slidegate.policies.api.key=ip",
    "slidegate.http.trusted-proxies=127.0.0.1"
  };

  /** Serves /api/books to one other origin, and /annotated once a minute. */
  protected abstract List<Class<?>> beans();

  @Test
  protected void theFilterAndTheAnnotationRefuseAndTheActuatorShowsIt() {
    try (ConfigurableApplicationContext app = Shop.start(beans(), POLICY)) {
      assertThat(
              Stream.of("/api/books", "/%61pi/books", "/annotated", "/annotated")
                  .map(path -> Shop.get(app, path).statusCode()))
          .containsExactly(200, 429, 200, 429);
      HttpResponse<String> refused = Shop.get(app, "/api/books", "Origin", "https://app.example");

      assertThat(refused.statusCode()).isEqualTo(429);
      assertThat(refused.headers().map())
          .containsKeys(
              "retry-after", "ratelimit", "ratelimit-policy", "access-control-allow-origin");
      assertThat(refused.body()).contains("\"violated-policies\":[\"api\"]");
      assertThat(Shop.get(app, "/api/books", "X-Forwarded-For", "203.0.113.7").statusCode())
          .isEqualTo(200);
      assertThat(Shop.get(app, "/actuator/metrics/slidegate.rejections").body())
          .contains("\"value\":3.0");
      assertThat(Shop.get(app, "/actuator/slidegate").body()).contains("\"policies\"");
      assertThat(Shop.get(app, "/actuator/slidegate", "Accept", "text/html").body())
          .containsIgnoringCase("<html");
      assertThat(Shop.get(app, "/actuator/slidegate/api").statusCode()).isEqualTo(200);
      assertThat(Shop.get(app, "/actuator/slidegate/api?key=203.0.113.7").body())
          .contains("\"remaining\":0");
    }
  }

  @RestController
  static class Items {
    @GetMapping("/items/{id}")
    long item(@PathVariable long id) {
      return id;
    }

    @GetMapping("/shaped")
    @RateLimited(limit = "0/1m")
    String shaped() {
      return "never";
    }
  }

  @RestControllerAdvice
  static class Errors {
    @ExceptionHandler(produces = "text/plain")
    ResponseEntity<String> refused(RateLimitExceededException refusal) {
      return ResponseEntity.status(420).body("own");
    }
  }

  @Test
  protected void theHandlersShapeKeysAndRefusals() {
    List<Class<?>> beans =
        Stream.concat(beans().stream(), Stream.of(Items.class, Errors.class)).toList();
    try (ConfigurableApplicationContext app =
        Shop.start(
            beans,
            "slidegate.policies.items.paths=/items/{id}",
            "slidegate.policies.items.limit=1/1m",
            "slidegate.policies.items.key=path:id")) {
      assertThat(
              Stream.of("/items/7", "/items/07", "/shaped")
                  .map(path -> Shop.get(app, path, "Accept", "*/*").statusCode()))
          .containsExactly(200, 420, 420);
      assertThat(Shop.get(app, "/items/7", "Accept", "text/html,application/xhtml+xml").body())
          .contains("Please try again in");
    }
  }
}
