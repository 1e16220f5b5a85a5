package dev.slidegate.waysin;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.slidegate.RateLimited;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class TransactionsTest {
  @EnableTransactionManagement
  static class Partner {
    @Transactional
    @RateLimited("partner")
    public boolean call() {
      return TransactionSynchronizationManager.isActualTransactionActive();
    }
  }

  @Test
  void aCallerWhoWaitsForAnOutboundPolicyHoldsNoConnection() {
    String properties =
        """
        slidegate.policies.partner.outbound=true
        slidegate.policies.partner.limit=1/1m
        slidegate.policies.partner.max-wait=5m
        """;
    try (Application application = new Application("jdbc", properties, Partner.class)) {
      Partner partner = application.bean(Partner.class);
      assertThat(partner.call()).isTrue();

      CompletableFuture<Boolean> second = CompletableFuture.supplyAsync(partner::call);
      application.awaitWaiting("partner", 1);
      assertThat(
              application.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections())
          .isZero();

      application.time.advance(Duration.ofMinutes(2));
      assertThat(second).succeedsWithin(Duration.ofSeconds(60)).isEqualTo(true);
    }
  }
}
