package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.text.KeyDigests;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/*
 * Permits that this instance has taken in advance for its busy keys, and spends without a round trip.
 *
 * A block is spent only until SPAN after its request was made. The store grants it later than that request,
 * and holds it as if it were admitted SPAN after the grant. So each permit counts in the store from before it
 * is spent until a whole window after, and the latest grant behind any span of calls saw all of them. Only
 * a duration is compared between the two clocks, and a pause can only use the time up.
 *
 * Blocks are fetched in the background. A call that finds none goes to the store like any other.
 */
final class Prefetch {
  static final long SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** So many calls within a span make a key busy. */
  private static final int BUSY_CALLS = 8;

  private static final int MAX_KEYS = 10_000;

  private final int most;
  private final Fleet fleet;
  private final Sender sender;
  private final TimeSource time;
  private final StoreFallback fallback;
  private final Refunds refunds;
  private final RecurringTask cleaning;
  private final ConcurrentHashMap<String, Demand> byKey = new ConcurrentHashMap<>();

  /** Gives permits back to the store. */
  interface Refunds {
    void send(String key, String digest, Reply taken, long permits);
  }

  /**
   * Permits that one call has been given.
   *
   * @param spare what the instance still holds for the key
   */
  record Spent(String digest, Reply block, long spare) {}

  private static final class Block {
    final Reply reply;
    final long endNanos;
    long left;

    Block(Reply reply, long endNanos) {
      this.reply = reply;
      this.endNanos = endNanos;
      this.left = reply.granted();
    }
  }

  /**
   * One key's blocks, oldest first, and its demand in this span and the one before. It is its own
   * lock.
   */
  private static final class Demand {
    final List<Block> blocks = new ArrayList<>(0);
    @Nullable String digest;
    long sinceNanos;
    long calls;
    long asked;
    long askedBefore;
    boolean fetching;

    /**
     * After the store had nothing to spare, or answered too late, it is not asked again in this
     * span.
     */
    boolean exhausted;

    Demand(long nowNanos) {
      sinceNanos = nowNanos;
    }

    void count(long cost, long nowNanos) {
      if (nowNanos - sinceNanos >= SPAN_NANOS) {
        askedBefore = nowNanos - sinceNanos < 2 * SPAN_NANOS && calls >= BUSY_CALLS ? asked : 0;
        sinceNanos = nowNanos;
        calls = 0;
        asked = 0;
        exhausted = false;
      }
      calls++;
      asked = Math.min(Integer.MAX_VALUE, asked + cost);
    }

    long wanted() {
      return calls >= BUSY_CALLS || askedBefore > 0 ? 2 * Math.max(asked, askedBefore) : 0;
    }
  }

  Prefetch(int most, Fleet fleet, Sender sender, StoreFallback fallback, Refunds refunds) {
    this.fallback = fallback;
    this.most = most;
    this.fleet = fleet;
    this.sender = sender;
    this.time = fleet.clock().local();
    this.refunds = refunds;
    this.cleaning = new RecurringTask(fleet.thread(), this::dropIdleKeys);
  }

  /** Returns null unless the instance holds enough. */
  @Nullable Spent take(String key, Limit limit, long cost) {
    if (cost == 0 || cost > most || limit.hasCalendar() || limit.hasPlaces()) {
      return null;
    }
    Demand demand = demandOf(key);
    if (demand == null) {
      return null;
    }
    Block source = null;
    long spare = 0;
    long missing = 0;
    String digest;
    synchronized (demand) {
      long nowNanos = time.nanos();
      demand.count(cost, nowNanos);
      for (Block block : demand.blocks) {
        if (nowNanos - block.endNanos < 0 && block.reply.limit().equals(limit)) {
          if (source == null && block.left >= cost) {
            source = block;
            block.left -= cost;
          }
          spare += block.left;
        }
      }
      if (source != null && source.left == 0) {
        demand.blocks.remove(source);
      }
      long wanted = Math.min(most, demand.wanted());
      if (2 * spare < wanted
          && !demand.fetching
          && !demand.exhausted
          && fleet.connection().isAvailable()) {
        demand.digest = demand.digest != null ? demand.digest : KeyDigests.of(key);
        // Until the store has been charged for an outage, it would hand out the same permits again.
        demand.fetching = !fallback.owes(demand.digest);
        missing = demand.fetching ? wanted - spare : 0;
      }
      digest = demand.digest;
    }
    if (missing > 0) {
      fetch(key, Objects.requireNonNull(digest), demand, limit, missing, cost);
    }
    return source == null ? null : new Spent(Objects.requireNonNull(digest), source.reply, spare);
  }

  private @Nullable Demand demandOf(String key) {
    String id = KeyDigests.shortened(key);
    Demand demand = byKey.get(id);
    if (demand == null && byKey.size() < MAX_KEYS) {
      demand = byKey.computeIfAbsent(id, unused -> new Demand(time.nanos()));
      cleaning.start();
    }
    return demand;
  }

  private void fetch(
      String key, String digest, Demand demand, Limit limit, long permits, long cost) {
    long endNanos = time.nanos() + SPAN_NANOS;
    var unused =
        sender
            .send(digest, limit, new Action.Prefetch(permits, cost, SPAN_NANOS))
            .thenAccept(
                result -> {
                  Reply reply = result.reply();
                  if (reply != null) {
                    fallback.heard(key, digest, reply);
                  }
                  Block block =
                      reply != null && reply.granted() > 0 ? new Block(reply, endNanos) : null;
                  synchronized (demand) {
                    demand.fetching = false;
                    demand.exhausted = block == null || time.nanos() - endNanos >= 0;
                    if (block != null) {
                      demand.blocks.add(block);
                    }
                  }
                  if (block != null) {
                    endInTime(key, digest, demand, block);
                  }
                });
  }

  private void endInTime(String key, String digest, Demand demand, Block block) {
    long restNanos = block.endNanos - time.nanos();
    if (restNanos > 0) {
      var unused =
          fleet
              .thread()
              .schedule(
                  () -> endInTime(key, digest, demand, block), restNanos, TimeUnit.NANOSECONDS);
      return;
    }
    synchronized (demand) {
      demand.blocks.remove(block);
    }
    if (block.left > 0) {
      refunds.send(key, digest, block.reply, block.left);
    }
  }

  /** What the key holds is no longer spent, since a reset has wiped it from the store. */
  void forget(String key) {
    byKey.remove(KeyDigests.shortened(key));
  }

  void forgetAll() {
    byKey.clear();
  }

  private boolean dropIdleKeys() {
    long nowNanos = time.nanos();
    byKey
        .values()
        .removeIf(
            demand -> {
              synchronized (demand) {
                return nowNanos - demand.sinceNanos > 2 * SPAN_NANOS;
              }
            });
    return !byKey.isEmpty();
  }
}
