package dev.slidegate.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.DailyUsage;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import java.nio.file.Path;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

class JdbcProfileTest {
  @Test
  void aQuotaAndItsCreditsOutliveARestart(@TempDir Path folder) {
    for (int start = 1; start <= 2; start++) {
      try (ConfigurableApplicationContext shop =
          new SpringApplicationBuilder(BookshopApplication.class)
              .profiles("jdbc")
              .run(
                  "--server.port=0",
                  "--slidegate.jdbc.timeout=30s",
                  "--spring.datasource.url=jdbc:h2:" + folder.resolve("db"))) {
        RateLimiter api = shop.getBean(WindowRegistry.class).limiter("tenant-api");
        api.tryAcquire("acme", 10);
        assertThat(api.topUp("acme", 5, "payment " + start)).isEqualTo(5L * start);
        assertThat(
                api.history("acme", LocalDate.MIN, LocalDate.MAX).stream()
                    .mapToLong(DailyUsage::used)
                    .sum())
            .isEqualTo(10L * start);
        assertThat(api.usage("acme").rates().get(1).limit()).isEqualTo(1000);
      }
    }
  }
}
