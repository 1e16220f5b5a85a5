package dev.slidegate.internal.memory;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.OpenCalls;
import dev.slidegate.internal.store.Share;
import dev.slidegate.internal.store.ShareBound;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.text.Fingerprinter;
import dev.slidegate.internal.window.Window;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What each share holds of a key's limit on this instance, and the decisions that go by that. A
 * share's permits are an entry like a key's, in a table of their own. Its places are among the open
 * calls.
 *
 * <p>Under rates alone nothing is locked across the two entries. Threads that race can take a share
 * a few calls past its bound, and never the key past its limit.
 */
public final class ShareTable {
  private final MemoryStore store;
  private final KeyTable keys;
  private final KeyTable shares;
  private final Fingerprinter prints;
  private final MemoryAccount memory;
  private final TimeSource time;

  ShareTable(MemoryStore store, KeyTable keys, Fingerprinter prints, TimeSource time) {
    this.store = store;
    this.keys = keys;
    this.shares = keys.sibling();
    this.prints = prints;
    this.memory = store.memory();
    this.time = time;
  }

  StoreDecision decide(StoreRequest request, Share share) {
    if (!request.limit().hasPlaces()) {
      return decide(request, share, true);
    }
    OpenCalls calls = store.openCalls();
    synchronized (calls.lock(request.key())) {
      long free = request.limit().places() - calls.places(request.key());
      return decide(
          request, share, share.bound().hasPlace(calls.places(request.key(), share), free));
    }
  }

  private StoreDecision decide(StoreRequest request, Share share, boolean hasPlace) {
    long key = prints.of(request.key());
    long waitNanos =
        waitNanos(
            key,
            shares.counting(print(key, share)),
            share,
            request.limit(),
            request.needed(),
            time.nanos());
    if (waitNanos > 0 || !hasPlace) {
      return store
          .probe(request.key(), request.limit(), request.ahead(), request.needed())
          .withShare(waitNanos, hasPlace);
    }
    return counted(request, share, store.decideWhole(request));
  }

  /** Takes a cost that is never given back, under rolling rates alone, and counts a refusal. */
  public StoreDecision takeRates(String key, Share share, Limit limit, long cost) {
    long nowNanos = time.nanos();
    long whole = prints.of(key);
    long own = print(whole, share);
    Entry holder = shares.counting(own);
    long waitNanos = waitNanos(whole, holder, share, limit, cost, nowNanos);
    StoreDecision decision =
        waitNanos > 0
            ? store.probeRates(whole, limit, 0, cost, nowNanos).withShare(waitNanos, true)
            : store.takeRates(key, whole, limit, cost, CallKind.INSTANT, 0, nowNanos);
    Limit held = limit.shared().held();
    if (!decision.allowed()) {
      countRefusal(holder, limit, cost, nowNanos);
    } else if (holder == null
        || holder.isOverflow()
        || holder.charge(held, cost, nowNanos, memory, null) == null) {
      count(own, held, cost, nowNanos);
    }
    return decision;
  }

  /** Counts a call's final refusal by a rate, if its share has held anything lately. */
  public void countRefusal(String key, Share share, Limit limit, long cost) {
    countRefusal(shares.findSurely(print(prints.of(key), share)), limit, cost, time.nanos());
  }

  private void countRefusal(@Nullable Entry holder, Limit limit, long cost, long nowNanos) {
    Limit refused = limit.shared().refused();
    for (int index = 0;
        holder != null && !holder.isOverflow() && index < refused.rateCount();
        index++) {
      // A slot that tells of a flood by itself needs no more, which spares a flood most writes.
      Window window = holder.find(refused.rate(index));
      if (window == null
          || window.openPermits(refused.rate(index).slotNanos(), nowNanos)
              < refused.rate(index).count()) {
        holder.charge(refused, cost, nowNanos, memory, null);
        return;
      }
    }
  }

  /** The bound that a shared store is to hold a share to. */
  public ShareBound bound(String key, Share share, Limit limit) {
    Entry holder = shares.counting(print(prints.of(key), share));
    return new ShareBound(share.weight(), holder != null && floods(holder, limit, time.nanos()));
  }

  /** A reading that another thread's write spoils only misjudges one call. */
  private static boolean floods(Entry holder, Limit limit, long nowNanos) {
    Limit refused = limit.shared().refused();
    for (int index = 0; index < refused.rateCount(); index++) {
      Rate rate = refused.rate(index);
      Window window = holder.find(rate);
      if (window != null && window.used(rate, nowNanos) >= rate.count()) {
        return true;
      }
    }
    return false;
  }

  /** Counts what a decision took for the share too, and has it given back to both. */
  StoreDecision counted(StoreRequest request, Share share, StoreDecision whole) {
    Limit rates = request.limit().shared().held();
    if (request.kind() == null || !whole.allowed() || request.cost() == 0 || !rates.hasRates()) {
      return whole;
    }
    StoreDecision own =
        count(print(prints.of(request.key()), share), rates, request.cost(), time.nanos());
    return whole.under(
        whole.appliedLimit(),
        (limit, permits, takenNanos) -> {
          whole.giveBack(permits);
          own.giveBack(permits);
        });
  }

  void charge(String key, Share share, Limit limit, long cost) {
    if (limit.shared().held().hasRates()) {
      count(print(prints.of(key), share), limit.shared().held(), cost, time.nanos());
    }
  }

  private StoreDecision count(long own, Limit rates, long cost, long nowNanos) {
    Entry entry = shares.find(own);
    StoreDecision counted =
        entry == null ? null : entry.mirror(rates, cost, CallKind.OPEN, nowNanos, memory);
    return counted != null
        ? counted
        : shares.enter(
            own,
            rates,
            0,
            true,
            (found, nanos) -> found.mirror(rates, cost, CallKind.OPEN, nanos, memory));
  }

  private long waitNanos(
      long key, @Nullable Entry holder, Share share, Limit limit, long cost, long nowNanos) {
    Entry whole = holder == null ? null : keys.counting(key);
    if (holder == null || whole == null) {
      return 0;
    }
    while (true) {
      int ownStamp = holder.stamp();
      int wholeStamp = whole.stamp();
      ShareBound bound = new ShareBound(share.weight(), floods(holder, limit, nowNanos));
      long longest = 0;
      for (int index = 0; index < limit.rateCount(); index++) {
        Rate rate = limit.rate(index);
        Window own = holder.find(rate);
        Window all = whole.find(rate);
        if (own != null && all != null) {
          longest =
              Math.max(longest, bound.waitNanos(limit.algorithm(), rate, all, own, cost, nowNanos));
        }
      }
      if (holder.isCurrent(ownStamp) && whole.isCurrent(wholeStamp)) {
        return longest;
      }
    }
  }

  private static long held(Entry holder, Rate rate, long nowNanos) {
    while (true) {
      int stamp = holder.stamp();
      Window window = holder.find(rate);
      long held = window == null ? 0 : window.used(rate, nowNanos);
      if (holder.isCurrent(stamp)) {
        return held;
      }
    }
  }

  /** The permits that a share was given within a rolling rate's window. */
  public long held(String key, Share share, Rate rate) {
    Entry holder = shares.counting(print(prints.of(key), share));
    return holder == null ? 0 : held(holder, rate, time.nanos());
  }

  /** The greatest fraction that a share holds of any part of a limit. */
  public double fraction(String key, Share share, Limit limit) {
    double most =
        limit.hasPlaces()
            ? (double) store.openCalls().places(key, share) / Math.max(1, limit.places())
            : 0;
    Limit rates = limit.shared().held();
    for (int index = 0; index < rates.rateCount(); index++) {
      Rate rate = rates.rate(index);
      most = Math.max(most, (double) held(key, share, rate) / Math.max(1, rate.count()));
    }
    return most;
  }

  private long print(long key, Share share) {
    return key * 0x9E3779B97F4A7C15L + prints.of(share.name());
  }

  long overflows() {
    return shares.overflows();
  }

  void forgetAll() {
    shares.forgetAll();
  }

  void sweep() {
    shares.sweep(UnaryOperator.identity());
  }
}
