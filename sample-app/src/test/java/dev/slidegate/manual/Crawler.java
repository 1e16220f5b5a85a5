package dev.slidegate.manual;

import dev.slidegate.RateLimiter;
import dev.slidegate.WindowRegistry;
import java.net.URI;
import java.util.concurrent.CompletableFuture;

class Crawler {
  private final RateLimiter limiter;

  Crawler(WindowRegistry registry) {
    this.limiter = registry.limiter("crawl");
  }

  CompletableFuture<String> crawl(URI page) {
    return limiter.acquireAsync(page.getHost()).thenApply(decision -> download(page));
  }

  private static String download(URI page) {
    return "The text of " + page.getPath();
  }
}
