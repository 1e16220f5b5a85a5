package dev.slidegate.compatibility.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.compatibility.Shop;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** The application is its own partner, since a policy with hosts limits no incoming request. */
@ExtendWith(OutputCaptureExtension.class)
class OutboundTest {
  private static final String[] POLICY = {
    "slidegate.policies.partner.hosts=127.0.0.1",
    "slidegate.policies.partner.limit=100/1h, 1 concurrent"
  };

  @RestController
  static class Partner {
    @GetMapping("/price")
    String price() {
      return "9.99";
    }

    @GetMapping("/busy")
    ResponseEntity<String> busy() {
      return ResponseEntity.ok().header("RateLimit", "\"day\";r=0;t=300").body("9.99");
    }
  }

  interface Api {
    @GetExchange
    String get(URI uri);
  }

  @Test
  @SuppressWarnings("removal")
  void everyKindOfClientIsChargedForEachAttemptAndHeedsAPause(CapturedOutput log) {
    ClientHttpRequestInterceptor twice =
        (request, body, execution) -> {
          execution.execute(request, body).close();
          return execution.execute(request, body);
        };
    try (ConfigurableApplicationContext app = Shop.start(List.of(Partner.class), POLICY)) {
      String base = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
      URI price = URI.create(base + "/price");
      RateLimiter limiter = app.getBean(WindowRegistry.class).limiter("partner");
      RestClient rest = app.getBean(RestClient.Builder.class).requestInterceptor(twice).build();
      WebClient web = app.getBean(WebClient.Builder.class).build();
      Api api =
          HttpServiceProxyFactory.builderFor(RestClientAdapter.create(rest))
              .build()
              .createClient(Api.class);
      // The builder's package differs between the lines of Boot.
      org.springframework.web.client.RestTemplate template =
          ReflectionTestUtils.invokeMethod(app.getBean("restTemplateBuilder"), "build");

      assertThat(
              Stream.<Supplier<String>>of(
                      () -> rest.get().uri(price).retrieve().body(String.class),
                      () -> api.get(price),
                      () -> template.getForObject(price, String.class),
                      () -> web.get().uri(price).retrieve().bodyToMono(String.class).block())
                  .map(call -> call.get() + " " + limiter.usage("127.0.0.1").rates().get(0).used()))
          .containsExactly("9.99 2", "9.99 4", "9.99 5", "9.99 6");

      assertThat(web.get().uri(base + "/busy").retrieve().bodyToMono(String.class).block())
          .isEqualTo("9.99");
      assertThatThrownBy(() -> api.get(price)).isInstanceOf(RateLimitExceededException.class);
      assertThat(log).containsPattern("Apache HttpClient sends a request again.*Policy partner");
    }
  }

  @Test
  void theRemedyForApachesRetryIsAPropertyOfThisLine(CapturedOutput log) {
    String property =
        org.springframework.boot.SpringBootVersion.getVersion().startsWith("3")
            ? "spring.http.client.factory"
            : "spring.http.clients.imperative.factory";
    try (ConfigurableApplicationContext app =
        Shop.start(List.of(), StringUtils.addStringToArray(POLICY, property + "=jdk"))) {
      assertThat(
              app.getBean(
                      org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder.class)
                  .getClass()
                  .getSimpleName())
          .startsWith("Jdk");
      assertThat(log).doesNotContain("Apache HttpClient sends");
    }
  }
}
