package dev.slidegate.compatibility.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.compatibility.Shop;
import dev.slidegate.compatibility.WebLaws;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Only the web starter and Slidegate's. */
class TomcatTest extends WebLaws {
  @Override
  protected List<Class<?>> beans() {
    return List.of(Books.class);
  }

  @Test
  void noOptionalLibraryIsPresent() {
    Shop.assertAbsent(
        "reactor.core.publisher.Mono",
        "org.springframework.security.web.SecurityFilterChain",
        "org.springframework.data.redis.core.RedisTemplate",
        "org.aspectj.weaver.Advice");
  }

  @Test
  void redisWithoutItsStarterStopsTheStart() {
    assertThatThrownBy(() -> Shop.start(beans(), "slidegate.store=redis"))
        .hasStackTraceContaining("Add spring-boot-starter-data-redis");
  }

  @Test
  void noReactiveClassIsLoaded() {
    theFilterAndTheAnnotationRefuseAndTheActuatorShowsIt();
    assertThat(Shop.loadedClasses())
        .anyMatch(name -> name.startsWith("dev.slidegate.internal.servlet."))
        .noneMatch(name -> name.startsWith("dev.slidegate.internal.reactive."));
  }
}
