package dev.slidegate.billing;

import dev.slidegate.DailyUsage;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import java.time.YearMonth;
import org.springframework.stereotype.Service;

@Service
class Invoices {
  private final RateLimiter api;

  Invoices(WindowRegistry registry) {
    this.api = registry.limiter("tenant-api");
  }

  long overage(String tenant, YearMonth month) {
    return api.history(tenant, month.atDay(1), month.atEndOfMonth()).stream()
        .mapToLong(DailyUsage::overage)
        .sum();
  }
}
