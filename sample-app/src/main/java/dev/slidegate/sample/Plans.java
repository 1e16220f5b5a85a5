package dev.slidegate.sample;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Knows each API key's plan. It is asked on every call, so a real one would keep a cache. */
@Component
class Plans {
  private final Map<String, String> byApiKey =
      new ConcurrentHashMap<>(Map.of("demo-pro-key", "pro", "demo-internal-key", "internal"));

  /** Null for a key without a plan, which gets the policy's own limit. */
  public @Nullable String of(String apiKey) {
    return byApiKey.get(apiKey);
  }

  void change(String apiKey, String plan) {
    byApiKey.put(apiKey, plan);
  }
}
