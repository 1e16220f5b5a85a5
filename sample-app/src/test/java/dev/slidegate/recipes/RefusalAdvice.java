package dev.slidegate.recipes;

import dev.slidegate.RateLimitExceededException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

@RestControllerAdvice
class RefusalAdvice {
  record ApiError(String code, long retryInMillis) {}

  @ExceptionHandler(RateLimitExceededException.class)
  ApiError refused(RateLimitExceededException refusal) {
    return new ApiError("rate_limited", refusal.decision().retryAfter().toMillis());
  }
}
