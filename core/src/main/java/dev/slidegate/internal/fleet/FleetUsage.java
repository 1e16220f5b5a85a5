package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Billing;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Places;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.StoreDecision;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/*
 * What the shared store last said that the whole fleet has used of each key, and how much of that lately
 * came through this instance. The instance's table is brought up to it when the key is first decided
 * without the store, and not before: permits of other instances cannot be taken out again, and the gauges
 * are this instance's.
 */
final class FleetUsage {
  /** A reply of a few rates, its digest and its node in the map. */
  private static final int KEY_BYTES = 450;

  /** How long a quiet key's part is remembered, if nothing counts for it any more. */
  private static final long MEMORY_NANOS = TimeUnit.MINUTES.toNanos(10);

  /** What a reading still weighs after the next one. */
  private static final double DECAY = 0.98;

  private static final long NOT_YET = Long.MIN_VALUE;

  private final MemoryStore local;
  private final TimeSource time;
  private final ConcurrentHashMap<String, Seen> seen = new ConcurrentHashMap<>();

  /**
   * A reply, and when it came.
   *
   * @param ownLevel what the table counted then, under the longest rate
   * @param own this instance's permits lately, and {@code all} those of the fleet
   * @param adoptedNanos when the table was brought up to the reply, or {@code NOT_YET}
   */
  private record Seen(
      Reply reply, long nanos, long ownLevel, double own, double all, long adoptedNanos) {
    boolean adopted() {
      return adoptedNanos != NOT_YET;
    }

    /** Once a period has turned, the table no longer tells how much of the balance is spent. */
    long credits(Rate quota, KeyUsage.Balance balance, long nowNanos) {
      long toEpochNanos = 1000 * reply.nowMicros() - nanos;
      return adoptedNanos + toEpochNanos
              >= quota.calendar().periodStart(quota.kind(), nowNanos + toEpochNanos)
          ? balance.credits()
          : 0;
    }

    /** What still counts, at most. */
    long used(int index, long nowNanos) {
      Reading reading = reply.readings().get(index);
      return nowNanos - nanos < reading.clearNanos() ? reading.used() : 0;
    }

    long used(Rate rate, long nowNanos) {
      return indexOf(rate) < 0 ? 0 : used(indexOf(rate), nowNanos);
    }

    /** The room under another plan says nothing of that under this one. */
    boolean tellsRoom(Rate rate) {
      Rate seen = reply.limit().rate(indexOf(rate));
      return seen.count() == rate.count() && seen.capacity() == rate.capacity();
    }

    long room(Rate rate) {
      return reply.readings().get(indexOf(rate)).remaining();
    }

    private int indexOf(Rate rate) {
      return reply.limit().rates().stream()
          .map(Rate::windowNanos)
          .toList()
          .indexOf(rate.windowNanos());
    }

    double part(double least) {
      return all > 0 ? Math.min(1, Math.max(least, own / all)) : least;
    }
  }

  FleetUsage(MemoryStore local, TimeSource time) {
    this.local = local;
    this.time = time;
  }

  /** Takes a reply, and this instance's own reading under the same limit at the same moment. */
  void note(String digest, Reply reply, StoreDecision own) {
    Limit limit = reply.limit();
    int longest = limit.rateCount() - 1;
    long ownLevel =
        longest < 0
            ? (limit.hasPlaces() ? limit.places() - own.freePlaces() : 0)
            : limit.rate(longest).capacity() - own.room(longest);
    long nowNanos = time.nanos();
    seen.compute(
        digest,
        (unused, before) -> {
          if (before == null
              && !(seen.size() < local.maxKeys() && local.memory().trySpare(KEY_BYTES))) {
            return null;
          }
          long mine = ownLevel;
          long all = level(reply);
          if (longest >= 0 && limit.rate(longest).kind().isCalendar() && mine != all) {
            // A period's count reaches back before this instance's start, so only its growth tells.
            boolean known =
                before != null && !before.adopted() && before.reply.limit().equals(limit);
            mine = before != null && known ? mine - before.ownLevel : 0;
            all = before != null && known ? all - level(before.reply) : 0;
          }
          boolean tells = all > 0 && mine >= 0;
          double kept = tells ? DECAY : 1;
          return new Seen(
              reply,
              nowNanos,
              ownLevel,
              (before == null ? 0 : kept * before.own) + (tells ? Math.min(mine, all) : 0),
              (before == null ? 0 : kept * before.all) + (tells ? all : 0),
              NOT_YET);
        });
  }

  private static long level(Reply reply) {
    int longest = reply.limit().rateCount() - 1;
    return longest < 0
        ? reply.placesHeld()
        : reply.limit().rate(longest).capacity() - reply.readings().get(longest).remaining();
  }

  /**
   * Brings a key's windows up to what was last seen, and returns this instance's part of a limit.
   * Other threads wait here until that is done.
   *
   * @param leastPart 1 for the whole limit
   * @param mayLower false if the table holds admissions that the store has not heard of
   */
  Limit adopt(String key, String digest, Limit limit, double leastPart, boolean mayLower) {
    Seen last =
        seen.computeIfPresent(
            digest,
            (unused, known) ->
                known.adopted() ? known : raise(key, known, known.part(leastPart), mayLower));
    double part = last == null ? leastPart : last.part(leastPart);
    if ((part >= 1 && limit.billing() == null) || limit.isUnlimited()) {
      return limit;
    }
    List<Rate> rates = new ArrayList<>();
    for (Rate rate : limit.rates()) {
      if (rate.kind().isCalendar()) {
        long used = last == null ? 0 : last.used(rate, time.nanos());
        long left = Math.max(0, rate.capacity() - used);
        KeyUsage.Balance balance =
            last == null || !rate.equals(limit.quota()) ? null : last.reply.balance();
        Billing billing = limit.billing();
        if (last != null && balance != null && billing != null) {
          left =
              billing.spendable(last.credits(rate, balance, time.nanos()))
                  + (used > 0 && last.tellsRoom(rate) ? last.room(rate) : left);
        }
        long capacity = rate.capacity() == Rate.ENDLESS ? Rate.ENDLESS : used + of(left, part);
        rates.add(rate.resized(Math.min(rate.count(), capacity), capacity));
      } else {
        rates.add(rate.resized(of(rate.count(), part), of(rate.capacity(), part)));
      }
    }
    return limit
        .with(rates, limit.hasPlaces() ? new Places(of(limit.places(), part)) : null)
        .with(null);
  }

  /** Rounds up, but not for the noise of a division. */
  private static long of(long whole, double part) {
    return Math.min(whole, (long) Math.ceil(whole * part * (1 - 1e-14)));
  }

  private Seen raise(String key, Seen last, double part, boolean mayLower) {
    Limit limit = last.reply.limit();
    int longest = limit.rateCount() - 1;
    long nowNanos = time.nanos();
    // Under half of this instance's own count is no matter of timing: another instance has reset
    // it.
    if (longest >= 0
        && mayLower
        && 2 * last.reply.readings().get(longest).used()
            < local.readings(key, limit).get(longest).used()) {
      local.reset(key);
    }
    long[] used = new long[limit.rateCount()];
    long[] olderNanos = new long[limit.rateCount()];
    for (int index = 0; index <= longest; index++) {
      Rate rate = limit.rate(index);
      used[index] = of(last.used(index, nowNanos), rate.kind().isCalendar() ? 1 : part);
      if (limit.algorithm().isSliding() && rate.kind() == Rate.Kind.ROLLING) {
        olderNanos[index] =
            Math.max(0, rate.windowNanos() - last.reply.readings().get(index).clearNanos());
      }
    }
    if (LongStream.of(used).anyMatch(permits -> permits > 0)) {
      local.raise(key, limit, used, nowNanos - last.nanos, olderNanos);
    }
    return new Seen(last.reply, last.nanos, last.ownLevel, last.own, last.all, nowNanos);
  }

  /** The balance that was last seen. */
  long credits(String digest) {
    Seen last = seen.get(digest);
    KeyUsage.Balance balance = last == null ? null : last.reply.balance();
    return balance == null ? 0 : balance.credits();
  }

  void forget(String digest) {
    if (seen.remove(digest) != null) {
      local.memory().add(-KEY_BYTES);
    }
  }

  void forgetAll() {
    seen.keySet().forEach(this::forget);
  }

  /** While memory is short, only what still counts is kept. */
  void sweep() {
    long nowNanos = time.nanos();
    boolean roomy =
        seen.size() < local.maxKeys()
            && local.memory().freeBytes() > 2 * local.memory().heldBytes();
    seen.forEach(
        (digest, last) -> {
          if ((!roomy || (nowNanos - last.nanos > MEMORY_NANOS && credits(digest) == 0))
              && last.reply.readings().stream()
                  .allMatch(reading -> nowNanos - last.nanos >= reading.clearNanos())
              && seen.remove(digest, last)) {
            local.memory().add(-KEY_BYTES);
          }
        });
  }
}
