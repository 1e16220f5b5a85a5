package dev.slidegate.internal.store;

import dev.slidegate.internal.limit.Limit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one call asks of one policy's store: to take a cost, or only what it would meet.
 *
 * @param kind null if nothing is to be taken. A cost of 0 then has room under every rate.
 * @param ahead the permits that earlier callers are waiting for
 * @param catchUpNanos how far back a take may be dated, to the first moment at which it would have
 *     passed. It lets a bucket keep its pace though waiters are woken late.
 * @param binding false under a shadow policy, whose refusal holds back no other request
 * @param unsettled whether the store must know, until the call ends, that its cost is not final
 * @param share null unless the limit has a rolling rate or places
 */
public record StoreRequest(
    String key,
    Limit limit,
    long cost,
    @Nullable CallKind kind,
    long ahead,
    long catchUpNanos,
    boolean binding,
    boolean unsettled,
    @Nullable Share share) {

  public static StoreRequest take(
      String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    return new StoreRequest(key, limit, cost, kind, 0, catchUpNanos, true, false, null);
  }

  public static StoreRequest probe(String key, Limit limit, long ahead, long cost) {
    return new StoreRequest(key, limit, cost, null, ahead, 0, true, false, null);
  }

  /** The permits that must be free. */
  public long needed() {
    return kind == null ? cost : kind.needed(cost);
  }

  /** Whether it asks to hold a place until its call ends. */
  public boolean wantsPlace() {
    return limit.hasPlaces() && kind != null && kind != CallKind.INSTANT;
  }

  public StoreRequest under(Limit other) {
    return new StoreRequest(
        key,
        other,
        cost,
        kind,
        ahead,
        catchUpNanos,
        binding,
        unsettled,
        share != null && other.shared().held().counts() ? share : null);
  }

  /** The same for its place alone. */
  public StoreRequest forPlace() {
    return new StoreRequest(
        key,
        limit.with(List.of(), limit.concurrent()).with(null),
        0,
        kind,
        0,
        0,
        binding,
        false,
        share);
  }

  /** The same question, with nothing taken. */
  public StoreRequest asProbe() {
    return kind == null
        ? this
        : new StoreRequest(key, limit, needed(), null, ahead, 0, binding, false, share);
  }

  /** The key may be a secret. */
  @Override
  public String toString() {
    return cost + " under " + limit.policy();
  }
}
