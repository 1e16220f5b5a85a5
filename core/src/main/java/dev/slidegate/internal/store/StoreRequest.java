package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Store#take} or a {@link Store#probe} that needs a round trip.
 *
 * @param kind null for a probe
 * @param binding false under a shadow policy, whose refusal holds back no other request
 */
public record StoreRequest(
    RemoteStore store,
    String key,
    Limit limit,
    long cost,
    @Nullable CallKind kind,
    long ahead,
    long catchUpNanos,
    boolean binding) {
  @Override
  public String toString() {
    return cost + " under " + limit.policy(); // The key may be a secret.
  }
}
