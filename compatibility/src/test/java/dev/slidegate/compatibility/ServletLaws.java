package dev.slidegate.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** What works on every servlet container. A subclass supplies the controller. */
public abstract class ServletLaws {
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
}
