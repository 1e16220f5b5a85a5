package dev.slidegate.compatibility.webflux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.compatibility.Shop;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

class WebFluxTest {

  static class Prices {
    @RateLimited(limit = "1/1m")
    Mono<String> price() {
      return Mono.just("9.99");
    }
  }

  @RestController
  static class Annotated {
    @GetMapping("/")
    @RateLimited(limit = "1/1m")
    void handle() {}
  }

  @Test
  void aReactiveServiceIsLimited() {
    Shop.assertAbsent("jakarta.servlet.Filter");
    try (ConfigurableApplicationContext app = Shop.start(List.of(Prices.class))) {
      Mono<String> price = app.getBean(Prices.class).price();

      assertThat(price.block()).isEqualTo("9.99");
      assertThatThrownBy(price::block).isInstanceOf(RateLimitExceededException.class);
      assertThat(Shop.get(app, "/actuator/slidegate").body()).contains("Prices.price");
    }
  }

  @Test
  void httpFeaturesStopTheStart() {
    assertThatThrownBy(() -> Shop.start(List.of(Annotated.class)))
        .hasMessageContaining("is a WebFlux handler");
    assertThatThrownBy(
            () ->
                Shop.start(
                    List.of(),
                    "slidegate.policies.p.paths=/**",
                    "slidegate.policies.p.key=ip",
                    "slidegate.policies.p.limit=1/s"))
        .hasMessageContaining("no servlet stack");
  }
}
