package dev.slidegate.internal.redis;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.redis.script.Reply;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.StoreDecision;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/*
 * What Redis last said that the whole fleet has used, for each key where this instance's own table
 * says otherwise. The table is brought up to it when the key is first decided without Redis, and not
 * before: permits of other instances cannot be taken out again, and the gauges are this instance's.
 */
final class FleetUsage {
  /** A reply of a few rates, its digest and its node in the map. */
  private static final int KEY_BYTES = 400;

  private final LocalStore local;
  private final TimeSource time;
  private final ConcurrentHashMap<String, Seen> seen = new ConcurrentHashMap<>();

  private record Seen(Reply reply, long nanos) {
    /** What still counts, at most. */
    long used(int index, long nowNanos) {
      return nowNanos - nanos < reply.clearNanos(index) ? reply.used(index) : 0;
    }
  }

  FleetUsage(LocalStore local, TimeSource time) {
    this.local = local;
    this.time = time;
  }

  /** Takes a reply, and this instance's own reading under the same limit at the same moment. */
  void note(String digest, Reply reply, StoreDecision own) {
    Limit rates = reply.limit().withoutPlaces();
    boolean differs = false;
    for (int index = 0; index < rates.size(); index++) {
      differs |=
          reply.remaining(index) != own.remaining(index)
              || reply.used(index) > rates.rate(index).capacity();
    }
    if (!differs) {
      forget(digest);
      return;
    }
    Seen now = new Seen(reply, time.nanos());
    seen.compute(digest, (unused, before) -> before != null || hasRoom() ? now : null);
  }

  private boolean hasRoom() {
    return seen.size() < local.maxKeys() && local.memory().tryReserve(KEY_BYTES);
  }

  /**
   * Brings a key's windows up to what was last seen. Other threads wait here until that is done.
   *
   * @param mayLower false if the table holds admissions that Redis has not heard of
   */
  void adopt(String key, String digest, boolean mayLower) {
    seen.computeIfPresent(
        digest,
        (unused, last) -> {
          raise(key, last, mayLower);
          return release();
        });
  }

  private void raise(String key, Seen last, boolean mayLower) {
    Limit rates = last.reply.limit().withoutPlaces();
    long nowNanos = time.nanos();
    // Under half of this instance's own count is no matter of timing: another instance has reset
    // it.
    int longest = rates.size() - 1;
    if (mayLower
        && 2 * last.reply.used(longest)
            < local.usage(key, rates).join().rates().get(longest).used()) {
      local.reset(key);
    }

    long[] used = new long[rates.size()];
    long[] olderNanos = new long[rates.size()];
    for (int index = 0; index < rates.size(); index++) {
      Rate rate = rates.rate(index);
      used[index] = last.used(index, nowNanos);
      if (rates.algorithm().isSliding() && rate.kind() == Rate.Kind.ROLLING) {
        olderNanos[index] = Math.max(0, rate.windowNanos() - last.reply.clearNanos(index));
      }
    }
    local.raise(key, rates, used, nowNanos - last.nanos, olderNanos);
  }

  void forget(String digest) {
    if (seen.containsKey(digest)) {
      seen.computeIfPresent(digest, (unused, last) -> release());
    }
  }

  void forgetAll() {
    seen.keySet().forEach(this::forget);
  }

  void sweep() {
    long nowNanos = time.nanos();
    seen.forEach(
        (digest, last) -> {
          if (IntStream.range(0, last.reply.limit().withoutPlaces().size())
                  .allMatch(index -> last.used(index, nowNanos) == 0)
              && seen.remove(digest, last)) {
            release();
          }
        });
  }

  private @Nullable Seen release() {
    local.memory().add(-KEY_BYTES);
    return null;
  }
}
