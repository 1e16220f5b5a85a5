package dev.slidegate.compatibility.plain;

import dev.slidegate.compatibility.Shop;
import org.junit.jupiter.api.Test;

class NonWebTest {
  @Test
  void nothingOfTheWebIsPresent() {
    Shop.assertAbsent(
        "jakarta.servlet.Filter",
        "org.springframework.web.util.UriUtils",
        "reactor.core.publisher.Mono");
  }
}
