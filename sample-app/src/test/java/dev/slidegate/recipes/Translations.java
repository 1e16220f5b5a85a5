package dev.slidegate.recipes;

import dev.slidegate.RateLimited;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Service;

@Service
class Translations {
  @RateLimited("backend")
  public CompletableFuture<String> translate(String tenant, boolean batch, String text) {
    return CompletableFuture.completedFuture(text.toUpperCase(Locale.ROOT));
  }
}
