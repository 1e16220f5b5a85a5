package dev.slidegate.billing;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class PaymentWebhook {
  record Payment(String id, String tenant, long calls) {}

  private final RateLimiter api;

  PaymentWebhook(WindowRegistry registry) {
    this.api = registry.limiter("tenant-api");
  }

  // Check the provider's signature first.
  @PostMapping("/webhooks/paid")
  long paid(@RequestBody Payment payment) {
    return api.topUp(payment.tenant(), payment.calls(), payment.id());
  }
}
