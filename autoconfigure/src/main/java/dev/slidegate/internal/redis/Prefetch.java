package dev.slidegate.internal.redis;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.script.Reply;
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
 * A block is spent only until SPAN after its request was made. Redis grants it later than that request,
 * and holds it as if it were admitted SPAN after the grant. So each permit counts in Redis from before it
 * is spent until a whole window after, and the latest grant behind any span of calls saw all of them. Only
 * a duration is compared between the two clocks, and a pause can only use the time up.
 *
 * Blocks are fetched in the background. A call that finds none goes to Redis like any other.
 */
final class Prefetch {
  static final long SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** So many calls within a span make a key busy. */
  private static final int BUSY_CALLS = 8;

  private static final int MAX_KEYS = 10_000;

  private final int most;
  private final Wiring wiring;
  private final TimeSource time;
  private final StoreFallback fallback;
  private final Refunds refunds;
  private final Chore cleaning;
  private final ConcurrentHashMap<String, Stock> stocks = new ConcurrentHashMap<>();

  /** Gives permits back to Redis. */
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
  private static final class Stock {
    final List<Block> blocks = new ArrayList<>(0);
    @Nullable String digest;
    long sinceNanos;
    long calls;
    long demand;
    long demandBefore;
    boolean fetching;

    /**
     * After Redis had nothing to spare, or answered too late, it is not asked again in this span.
     */
    boolean exhausted;

    Stock(long nowNanos) {
      sinceNanos = nowNanos;
    }

    void count(long cost, long nowNanos) {
      if (nowNanos - sinceNanos >= SPAN_NANOS) {
        demandBefore = nowNanos - sinceNanos < 2 * SPAN_NANOS && calls >= BUSY_CALLS ? demand : 0;
        sinceNanos = nowNanos;
        calls = 0;
        demand = 0;
        exhausted = false;
      }
      calls++;
      demand = Math.min(Integer.MAX_VALUE, demand + cost);
    }

    long wanted() {
      return calls >= BUSY_CALLS || demandBefore > 0 ? 2 * Math.max(demand, demandBefore) : 0;
    }
  }

  Prefetch(int most, Wiring wiring, StoreFallback fallback, Refunds refunds) {
    this.fallback = fallback;
    this.most = most;
    this.wiring = wiring;
    this.time = wiring.clock().local();
    this.refunds = refunds;
    this.cleaning = new Chore(wiring.thread(), this::dropIdleKeys);
  }

  /** Returns null unless the instance holds enough. */
  @Nullable Spent take(String key, Limit limit, long cost) {
    if (cost == 0 || cost > most || limit.hasCalendar() || limit.hasPlaces()) {
      return null;
    }
    Stock stock = stockOf(key);
    if (stock == null) {
      return null;
    }
    Block source = null;
    long spare = 0;
    long missing = 0;
    String digest;
    synchronized (stock) {
      long nowNanos = time.nanos();
      stock.count(cost, nowNanos);
      for (Block block : stock.blocks) {
        if (nowNanos - block.endNanos < 0 && block.reply.limit().equals(limit)) {
          if (source == null && block.left >= cost) {
            source = block;
            block.left -= cost;
          }
          spare += block.left;
        }
      }
      if (source != null && source.left == 0) {
        stock.blocks.remove(source);
      }
      long wanted = Math.min(most, stock.wanted());
      if (2 * spare < wanted
          && !stock.fetching
          && !stock.exhausted
          && wiring.connection().isAvailable()) {
        stock.digest = stock.digest != null ? stock.digest : KeyDigests.of(key);
        // Until Redis has been charged for an outage, it would hand out the same permits again.
        stock.fetching = !fallback.owes(stock.digest);
        missing = stock.fetching ? wanted - spare : 0;
      }
      digest = stock.digest;
    }
    if (missing > 0) {
      fetch(key, Objects.requireNonNull(digest), stock, limit, missing, cost);
    }
    return source == null ? null : new Spent(Objects.requireNonNull(digest), source.reply, spare);
  }

  private @Nullable Stock stockOf(String key) {
    String id = KeyDigests.shortened(key);
    Stock stock = stocks.get(id);
    if (stock == null && stocks.size() < MAX_KEYS) {
      stock = stocks.computeIfAbsent(id, unused -> new Stock(time.nanos()));
      cleaning.start();
    }
    return stock;
  }

  private void fetch(String key, String digest, Stock stock, Limit limit, long permits, long cost) {
    long endNanos = time.nanos() + SPAN_NANOS;
    var unused =
        wiring
            .redis()
            .send(wiring.requests().prefetch(digest, limit, permits, cost, SPAN_NANOS))
            .thenAccept(
                result -> {
                  Reply reply = result.reply();
                  if (reply != null) {
                    fallback.heard(key, digest, reply);
                  }
                  Block block =
                      reply != null && reply.granted() > 0 ? new Block(reply, endNanos) : null;
                  synchronized (stock) {
                    stock.fetching = false;
                    stock.exhausted = block == null || time.nanos() - endNanos >= 0;
                    if (block != null) {
                      stock.blocks.add(block);
                    }
                  }
                  if (block != null) {
                    endInTime(key, digest, stock, block);
                  }
                });
  }

  private void endInTime(String key, String digest, Stock stock, Block block) {
    long restNanos = block.endNanos - time.nanos();
    if (restNanos > 0) {
      var unused =
          wiring
              .thread()
              .schedule(
                  () -> endInTime(key, digest, stock, block), restNanos, TimeUnit.NANOSECONDS);
      return;
    }
    synchronized (stock) {
      stock.blocks.remove(block);
    }
    if (block.left > 0) {
      refunds.send(key, digest, block.reply, block.left);
    }
  }

  /** What the key holds is no longer spent, since a reset has wiped it from Redis. */
  void forget(String key) {
    stocks.remove(KeyDigests.shortened(key));
  }

  void forgetAll() {
    stocks.clear();
  }

  private boolean dropIdleKeys() {
    long nowNanos = time.nanos();
    stocks
        .values()
        .removeIf(
            stock -> {
              synchronized (stock) {
                return nowNanos - stock.sinceNanos > 2 * SPAN_NANOS;
              }
            });
    return !stocks.isEmpty();
  }
}
