package dev.slidegate.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Runs the examples of the page about billing. */
@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = "spring.config.name=billing")
class BillingTest {
  @LocalServerPort int port;
  @Autowired WindowRegistry registry;

  @Autowired Invoices invoices;

  @SpringBootApplication(proxyBeanMethods = false)
  @RestController
  static class Application {
    @Bean
    SecurityFilterChain security(HttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).build();
    }

    @GetMapping("/api/books")
    String books() {
      return "Emma";
    }
  }

  @Test
  void aMonthIsSoldShownAndInvoiced() {
    RestClient client =
        RestClient.builder()
            .baseUrl("http://127.0.0.1:" + port)
            .defaultHeader("X-Tenant", "acme")
            .defaultStatusHandler(status -> true, (request, response) -> {})
            .build();

    for (int delivery = 0; delivery < 2; delivery++) {
      assertThat(
              client
                  .post()
                  .uri("/webhooks/paid")
                  .body(new PaymentWebhook.Payment("pay_42", "acme", 50))
                  .retrieve()
                  .body(Long.class))
          .isEqualTo(50);
    }
    registry.limiter("tenant-api").tryAcquire("acme", 1249);
    assertThat(
            Stream.generate(
                    () ->
                        client
                            .get()
                            .uri("/api/books")
                            .retrieve()
                            .toBodilessEntity()
                            .getStatusCode()
                            .value())
                .limit(2))
        .containsExactly(200, 429);

    YearMonth month = YearMonth.now(ZoneOffset.UTC);
    assertThat(client.get().uri("/my-usage").retrieve().body(String.class))
        .contains(
            "\"limit\":1000,\"used\":1250",
            "\"overage\":200,\"periodStart\":\"" + month.atDay(1),
            "\"credits\":0",
            "\"used\":1250,\"fromCredits\":50,\"overage\":200}");
    assertThat(
            client
                .get()
                .uri(
                    "/actuator/slidegate/tenant-api/usage?from={from}&to={to}",
                    month.atDay(1),
                    month.atEndOfMonth())
                .header("Accept", "text/csv")
                .retrieve()
                .body(String.class))
        .contains("key,date,used,from_credits,overage", "acme", ",1250,50,200");
    assertThat(invoices.overage("acme", month)).isEqualTo(200);
    assertThat(invoices.overage("acme", month.minusMonths(1))).isZero();
  }

  @Test
  void aPrepaidTenantIsToldThatItLacksCredits() {
    registry.limiter("tenant-api").override("initech", "0/month", null);
    assertThat(
            RestClient.builder()
                .defaultStatusHandler(status -> true, (request, response) -> {})
                .build()
                .get()
                .uri("http://127.0.0.1:" + port + "/api/books")
                .header("X-Tenant", "initech")
                .retrieve()
                .body(String.class))
        .contains("credits do not cover");
  }

  @Test
  void aMonthsCountsAreCarriedOverOnce() {
    RateLimiter old = registry.limiter("old-api");
    RateLimiter fresh = registry.limiter("tenant-api");
    old.tryAcquire("globex", 700);
    CarryOver.carryOver(old, fresh, List.of("globex"));
    CarryOver.carryOver(old, fresh, List.of("globex"));
    assertThat(fresh.usage("globex").rates().get(0).used()).isEqualTo(700);
  }
}
