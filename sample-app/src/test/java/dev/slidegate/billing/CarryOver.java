package dev.slidegate.billing;

import dev.slidegate.RateLimiter;
import dev.slidegate.Usage;
import java.util.List;
import org.springframework.util.Assert;

/** Moves this month's counts from a policy on the old store to one on the new. */
class CarryOver {
  private CarryOver() {}

  static void carryOver(RateLimiter old, RateLimiter fresh, List<String> tenants) {
    for (String tenant : tenants) {
      Usage usage = old.usage(tenant);
      Assert.state(!usage.degraded(), "The old store does not answer");
      usage.rates().stream()
          .filter(rate -> rate.window().equals("month"))
          .forEach(month -> fresh.charge(tenant, month.used()));
      old.reset(tenant);
    }
  }
}
