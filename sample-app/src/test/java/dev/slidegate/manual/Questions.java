package dev.slidegate.manual;

import dev.slidegate.Permit;
import dev.slidegate.RateLimited;
import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;

class Questions {
  private final Model model = question -> new Answer(question.length());
  private final RateLimiter limiter;

  public record Answer(long tokens) {}

  interface Model {
    Answer answer(String question);
  }

  Questions(WindowRegistry registry) {
    this.limiter = registry.limiter("tokens");
  }

  @RateLimited(value = "tokens", key = "#tenant", cost = "2000", finalCost = "#result.tokens")
  public Answer ask(String tenant, String question) {
    return model.answer(question);
  }

  Answer askFromCode(String tenant, String question) {
    try (Permit permit = limiter.reserve(tenant, 2000)) {
      Answer answer = model.answer(question);
      permit.settle(answer.tokens());
      return answer;
    }
  }

  void payAfterwards(String tenant) {
    limiter.charge(tenant, 1234);
  }
}
