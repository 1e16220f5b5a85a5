package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Billing;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.OpenCall;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.store.StoreRequest;
import dev.slidegate.internal.text.KeyDigests;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A policy's {@code on-store-failure}. It decides on this instance's own table, which starts from
 * what the fleet was last seen to have used, and has the store charged afterwards for what it
 * admits.
 */
final class StoreFallback {
  private static final long DENIED_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * A caller whom only this instance's part refuses is not sent away for longer, since the store
   * may be back.
   */
  private static final long MAX_PART_RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final OnStoreFailure choice;
  private final Fleet fleet;
  private final MemoryStore local;
  private final StoreCounts counts;
  private final Leases leases;
  private final FleetUsage usage;
  private final WriteBack writeBack;
  private final Bookings bookings;

  StoreFallback(
      OnStoreFailure choice,
      Fleet fleet,
      Sender sender,
      MemoryStore local,
      StoreCounts counts,
      Leases leases) {
    this.choice = choice;
    this.fleet = fleet;
    this.local = local;
    this.counts = counts;
    this.leases = leases;
    this.usage = new FleetUsage(local, fleet.clock().local());
    this.bookings = new Bookings(fleet, sender, local.memory());
    this.writeBack = new WriteBack(fleet, sender, local);
  }

  /** Notes a reply, beside this instance's own reading under the same limit. */
  void heard(String digest, Reply reply, StoreDecision own) {
    usage.note(digest, reply, own);
  }

  void heard(String key, String digest, Reply reply) {
    heard(digest, reply, local.probe(key, reply.limit(), 0, 0));
  }

  StoreDecision decide(StoreRequest request) {
    Limit limit = request.limit();
    if (request.kind() != null) {
      counts.countFallback();
    }
    if (choice == OnStoreFailure.DENY) {
      return denied(limit);
    }
    String digest = KeyDigests.of(request.key());
    Limit part = adopt(request.key(), digest, limit);
    Billing billing = limit.billing();
    Bookings.Moment moment =
        billing == null || request.kind() == null ? null : bookings.now(billing);
    if (moment != null && !bookings.hasRoom(request.key(), moment)) {
      return denied(limit);
    }
    if (choice == OnStoreFailure.ALLOW && moment != null) {
      return booked(request, moment, local.mirror(request));
    }
    if (request.needed() > part.capacity()) {
      return choice == OnStoreFailure.ALLOW ? StoreDecision.unused(limit) : denied(limit);
    }
    StoreDecision own = local.decide(request.under(part));
    if (choice == OnStoreFailure.ALLOW) {
      return own.allowed() ? own : own.letThrough();
    }
    if (own.allowed() && request.kind() != null) {
      return moment == null
          ? owe(digest, request, own)
          : booked(request, moment, owe(digest, request, own));
    }
    boolean onlyPartRefuses =
        own.retryAfterNanos() > MAX_PART_RETRY_NANOS
            && !part.equals(limit)
            && local.probe(request.key(), limit, request.ahead(), request.needed()).allowed();
    return (onlyPartRefuses ? StoreDecision.closed(part, Cause.LIMIT, MAX_PART_RETRY_NANOS) : own)
        .under(limit, null);
  }

  /** Until the store has been charged for a key, it would hand out the same permits again. */
  @Nullable StoreDecision refusalUntilCharged(StoreRequest request) {
    bookings.sendNow(request.key());
    if (choice == OnStoreFailure.DENY
        || writeBack.isEmpty()
        || !writeBack.owes(KeyDigests.of(request.key()))) {
      return null;
    }
    Limit rates = writtenBack(request.limit());
    adopt(request.key(), KeyDigests.of(request.key()), rates);
    StoreDecision own =
        local.decide(
            request.asProbe().under(request.limit().billing() == null ? request.limit() : rates));
    if (own.cause() != Cause.LIMIT) {
      return null;
    }
    counts.countFallback();
    return own;
  }

  boolean owes(String digest) {
    return writeBack.owes(digest);
  }

  /** Has the store charged later for permits that the table has counted already. */
  void chargeLater(String digest, Limit rates, long cost) {
    if (choice != OnStoreFailure.ALLOW) {
      writeBack(digest, rates, cost);
    }
  }

  KeyUsage usage(String key, String digest, Limit limit) {
    adopt(key, digest, limit);
    return local.usage(key, limit).join().withCredits(usage.credits(digest)).asDegraded();
  }

  /**
   * Call it before the table is changed or read without the store. Returns the limit that holds
   * here.
   */
  Limit adopt(String key, String digest, Limit limit) {
    return usage.adopt(
        key,
        digest,
        limit,
        choice == OnStoreFailure.SHARE ? 1.0 / fleet.state().instances() : 1,
        !writeBack.owes(digest));
  }

  private StoreDecision owe(String digest, StoreRequest request, StoreDecision own) {
    Limit limit = request.limit();
    long addedNanos = writeBack(digest, limit, request.cost());
    OpenCall call = own.openCall();
    if (call != null && request.wantsPlace()) {
      leases.hold(call, leases.create(digest, request.share(), limit), false);
    }
    return own.under(
        limit,
        (unusedLimit, permits, unusedNanos) -> {
          own.giveBack(permits);
          writeBack.giveBack(digest, permits, addedNanos);
        });
  }

  private long writeBack(String digest, Limit limit, long permits) {
    Limit rates = writtenBack(limit);
    return permits > 0 && rates.hasRates() ? writeBack.add(digest, rates, permits) : Long.MIN_VALUE;
  }

  /** A billed limit's calendar rates are booked instead. */
  private static Limit writtenBack(Limit limit) {
    return limit.billing() == null
        ? limit
        : limit
            .with(limit.rates().stream().filter(rate -> !rate.kind().isCalendar()).toList(), null)
            .with(null);
  }

  /**
   * An open call is booked when it ends, so that its estimate never has to be taken back from a
   * later balance.
   */
  private StoreDecision booked(StoreRequest request, Bookings.Moment moment, StoreDecision own) {
    AtomicLong unbooked = new AtomicLong(request.cost());
    OpenCall call = own.openCall();
    LongConsumer change =
        permits -> {
          unbooked.addAndGet(permits);
          Runnable book =
              () -> bookings.add(request.key(), request.limit(), unbooked.getAndSet(0), moment);
          if (call == null) {
            book.run();
          } else {
            call.atEnd(book);
          }
        };
    change.accept(0);
    return own.under(
        request.limit(),
        new Receipt() {
          @Override
          public void giveBack(Limit limit, long permits, long takenNanos) {
            own.giveBack(permits);
            change.accept(-permits);
          }

          @Override
          public boolean addSurplus(Limit limit, long permits) {
            local.charge(request.key(), limit, permits);
            writeBack(KeyDigests.of(request.key()), limit, permits);
            change.accept(permits);
            return true;
          }
        });
  }

  /**
   * Has permits that the table has counted already booked later, as of a moment that is taken now.
   */
  Runnable bookLater(String key, Limit limit, Billing billing, long permits) {
    Bookings.Moment moment = bookings.now(billing);
    return () -> {
      writeBack(KeyDigests.of(key), limit, permits);
      bookings.add(key, limit, permits, moment);
    };
  }

  void close() {
    bookings.close();
  }

  private static StoreDecision denied(Limit limit) {
    return StoreDecision.unused(limit).refusedFor(Cause.STORE, DENIED_RETRY_NANOS);
  }

  void reset(String key, String digest) {
    usage.forget(digest);
    writeBack.forget(digest);
    local.reset(key);
  }

  void resetAll() {
    usage.forgetAll();
    writeBack.forgetAll();
    bookings.forgetAll();
    local.resetAll();
  }

  void sweep() {
    // However long an outage lasts, the parts hold.
    if (fleet.connection().isAvailable()) {
      usage.sweep();
    }
    writeBack.sweep();
    local.sweep();
  }
}
