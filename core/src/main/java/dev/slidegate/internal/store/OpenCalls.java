package dev.slidegate.internal.store;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.limit.Durations;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.time.RecurringWarning;
import dev.slidegate.internal.time.Timer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This instance's {@linkplain OpenCall open calls} under one policy. They are kept apart from the
 * windows, since neither a reset nor an overflow window has any say in them. Keys share a few
 * stripes, each of which is its own lock.
 */
public final class OpenCalls {
  /** The record, its alarm and the handle of the call. */
  private static final int CALL_BYTES = 512;

  private static final int STRIPES = 16;
  private static final int COUNTERS_PER_STRIPE = 256;

  private final Stripe[] stripes =
      Stream.generate(Stripe::new).limit(STRIPES).toArray(Stripe[]::new);
  private final AtomicInteger inFlight = new AtomicInteger();
  private final MemoryAccount memory;
  private volatile Consumer<OpenCall> onOpen = call -> {};
  private volatile Consumer<String> onEnd = key -> {};

  private static final class Stripe {
    final Map<String, OfKey> byKey = new HashMap<>();
    int @Nullable [] givenBack;
  }

  private static final class OfKey {
    final Set<OpenCall> calls = new HashSet<>(2);
    long places;
    long unsettled;
    @Nullable Map<String, Long> placesByShare;
  }

  public OpenCalls(MemoryAccount memory) {
    this.memory = memory;
  }

  /** Ends each later call at {@code max-hold}, and reports the key of each call that ends. */
  public void watch(String policy, long maxHoldNanos, Timer timer, Consumer<String> ended) {
    RecurringWarning overdue = new RecurringWarning(OpenCalls.class, timer::nowNanos);
    String warning =
        "A call under policy %s has not ended within its max-hold of %s, and loses its place. Close every Permit, or raise max-hold."
            .formatted(policy, Durations.format(maxHoldNanos));
    onEnd = ended;
    onOpen =
        call -> {
          Runnable endOverdue =
              () -> {
                if (call.end(false) && call.holdsPlace) {
                  overdue.log(warning, null);
                }
              };
          call.atEnd(timer.at(timer.nowNanos() + maxHoldNanos, endOverdue)::cancel);
        };
  }

  /** Hold its monitor to make a decision on the key and the opening of its call one step. */
  public Object lock(String key) {
    return stripe(key);
  }

  public OpenCall open(String key, @Nullable Share share, boolean holdsPlace, long unsettled) {
    OpenCall call =
        new OpenCall(
            key,
            share == null ? null : KeyDigests.shortened(share.name()),
            holdsPlace,
            unsettled,
            this);
    count(call, 1);
    onOpen.accept(call);
    return call;
  }

  void remove(OpenCall call, boolean gaveBack) {
    Stripe stripe = stripe(call.key);
    synchronized (stripe) {
      count(call, -1);
      if (gaveBack && call.unsettled > 0) {
        stripe.givenBack =
            stripe.givenBack != null ? stripe.givenBack : new int[COUNTERS_PER_STRIPE];
        stripe.givenBack[counter(call.key)]++;
      }
    }
    onEnd.accept(call.key);
  }

  private void count(OpenCall call, int sign) {
    Stripe stripe = stripe(call.key);
    synchronized (stripe) {
      OfKey own = stripe.byKey.computeIfAbsent(call.key, unused -> new OfKey());
      own.places += call.holdsPlace ? sign : 0;
      own.unsettled += sign * call.unsettled;
      if (call.share != null && call.holdsPlace) {
        own.placesByShare = own.placesByShare != null ? own.placesByShare : new HashMap<>();
        own.placesByShare.merge(
            call.share, (long) sign, (held, change) -> held + change == 0 ? null : held + change);
      }
      if (sign > 0) {
        own.calls.add(call);
      } else if (own.calls.remove(call) && own.calls.isEmpty()) {
        stripe.byKey.remove(call.key);
      }
    }
    inFlight.addAndGet(call.holdsPlace ? sign : 0);
    memory.add((long) sign * CALL_BYTES);
  }

  /** How many calls hold a place, under all keys. */
  public int inFlight() {
    return inFlight.get();
  }

  /** How many places the key's calls hold. */
  public long places(String key) {
    return read(key, own -> own.places);
  }

  /** How many of them one share holds. */
  public long places(String key, Share share) {
    String name = KeyDigests.shortened(share.name());
    return read(
        key, own -> own.placesByShare == null ? 0 : own.placesByShare.getOrDefault(name, 0L));
  }

  /** The permits of the key's calls that may yet be given back. */
  public long unsettled(String key) {
    return read(key, own -> own.unsettled);
  }

  /**
   * How many calls have given permits back, of this key and the few that share its counter. If it
   * has moved, a refusal may be out of date.
   */
  public long givenBack(String key) {
    Stripe stripe = stripe(key);
    synchronized (stripe) {
      return stripe.givenBack == null ? 0 : stripe.givenBack[counter(key)];
    }
  }

  public List<OpenCall> all() {
    List<OpenCall> all = new ArrayList<>();
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        stripe.byKey.values().forEach(own -> all.addAll(own.calls));
      }
    }
    return all;
  }

  private long read(String key, ToLongFunction<OfKey> figure) {
    Stripe stripe = stripe(key);
    synchronized (stripe) {
      OfKey own = stripe.byKey.get(key);
      return own == null ? 0 : figure.applyAsLong(own);
    }
  }

  private Stripe stripe(String key) {
    return stripes[key.hashCode() & (STRIPES - 1)];
  }

  private static int counter(String key) {
    return (key.hashCode() / STRIPES) & (COUNTERS_PER_STRIPE - 1);
  }
}
