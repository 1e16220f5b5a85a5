package dev.slidegate.billing;

import dev.slidegate.DailyUsage;
import dev.slidegate.RateLimiter;
import dev.slidegate.Usage;
import dev.slidegate.WindowRegistry;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@RestController
class UsagePage {
  record MyUsage(Usage.Rate month, long credits, List<DailyUsage> days) {}

  private final RateLimiter api;

  UsagePage(WindowRegistry registry) {
    this.api = registry.limiter("tenant-api");
  }

  @GetMapping("/my-usage")
  MyUsage myUsage(@RequestHeader("X-Tenant") String tenant) {
    Usage usage = api.usage(tenant);
    Usage.Rate month = usage.rates().get(0);
    LocalDate first = LocalDate.ofInstant(month.periodStart(), ZoneOffset.UTC);
    return new MyUsage(month, usage.credits(), api.history(tenant, first, first.plusMonths(1)));
  }
}
