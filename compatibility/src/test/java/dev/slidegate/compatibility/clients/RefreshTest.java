package dev.slidegate.compatibility.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import dev.slidegate.compatibility.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;

class RefreshTest {
  @Test
  void springCloudsRefreshRaisesALimitAndKeepsTheCount(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(folder.resolve("limits.yml"), "slidegate.policies.api.limit: 3/1h");
    try (ConfigurableApplicationContext app =
        Shop.start(
            List.of(),
            "spring.main.web-application-type=none",
            "spring.config.location=" + file.toUri())) {
      RateLimiter limiter = app.getBean(WindowRegistry.class).limiter("api");
      limiter.acquire("k", 3);

      Files.writeString(file, "slidegate.policies.api.limit: 10/1h");
      app.getBean(ContextRefresher.class).refresh();

      assertThat(limiter.peek("k").remaining()).isEqualTo(7);
    }
  }
}
