package dev.slidegate.manual;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.RateLimited;
import org.springframework.stereotype.Service;

@Service
class Reports {
  @RateLimited(value = "reports", fallback = "later")
  public String render(String tenant) {
    return "The report of " + tenant;
  }

  String later(String tenant, RateLimitExceededException refusal) {
    return "Try again in " + refusal.decision().retryAfter().toMinutes() + " minutes";
  }
}
