package dev.slidegate.sample;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A limit outside a circuit breaker: refusals never reach the breaker, so they cannot open it. */
@RestController
class StockController {
  private final Warehouse warehouse;
  private final CircuitBreaker breaker =
      CircuitBreaker.of(
          "warehouse",
          CircuitBreakerConfig.custom().slidingWindowSize(10).minimumNumberOfCalls(5).build());

  StockController(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @GetMapping("/api/stock")
  @RateLimited(value = "stock", fallback = "askLater")
  String stock() {
    return breaker.executeSupplier(warehouse::stock) + " in stock";
  }

  String askLater(RateLimitExceededException refusal) {
    return "Usually in stock. Ask again in " + refusal.decision().retryAfter().toMillis() + " ms.";
  }

  CircuitBreaker breaker() {
    return breaker;
  }
}
