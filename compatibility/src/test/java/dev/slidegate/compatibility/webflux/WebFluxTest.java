package dev.slidegate.compatibility.webflux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import dev.slidegate.compatibility.Shop;
import dev.slidegate.compatibility.WebLaws;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Only the WebFlux starter and Slidegate's. */
class WebFluxTest extends WebLaws {

  static class Prices {
    @RateLimited(limit = "1/1m")
    Mono<String> price() {
      return Mono.just("9.99");
    }
  }

  @RestController
  static class Books {
    @GetMapping("/api/books")
    @CrossOrigin("https://app.example")
    void books() {}

    @GetMapping("/annotated")
    @RateLimited(limit = "1/1m", key = "ip")
    void annotated() {}
  }

  @Override
  protected List<Class<?>> beans() {
    return List.of(Books.class);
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
  void noServletClassIsLoaded() {
    theFilterAndTheAnnotationRefuseAndTheActuatorShowsIt();
    assertThat(Shop.loadedClasses())
        .anyMatch(name -> name.startsWith("dev.slidegate.internal.reactive."))
        .noneMatch(name -> name.startsWith("dev.slidegate.internal.servlet."));
  }
}
