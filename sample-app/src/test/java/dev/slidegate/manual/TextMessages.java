package dev.slidegate.manual;

import dev.slidegate.Decision;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import org.springframework.stereotype.Service;

@Service
class TextMessages {
  private final RateLimiter limiter;

  TextMessages(WindowRegistry registry) {
    this.limiter = registry.limiter("sms");
  }

  String send(String phone) {
    Decision decision = limiter.tryAcquire(phone);
    if (!decision.allowed()) {
      return "Try again in " + decision.retryAfter().toMinutes() + " minutes";
    }
    return "Sent";
  }
}
