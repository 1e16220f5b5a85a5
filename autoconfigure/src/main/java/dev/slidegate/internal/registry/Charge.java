package dev.slidegate.internal.registry;

import dev.slidegate.internal.window.Limit;
import org.jspecify.annotations.Nullable;

/**
 * What one call owes one policy. The limit and the mode are looked up when it is decided, so a live
 * change reaches callers who are already waiting.
 *
 * @param secretKey whether operators must not see the key
 */
public record Charge(
    Policy policy, String key, boolean secretKey, @Nullable String tier, long cost) {

  public Limit limit() {
    return policy.limit(tier);
  }

  @Override
  public String toString() {
    return cost + " under " + policy.name();
  }
}
