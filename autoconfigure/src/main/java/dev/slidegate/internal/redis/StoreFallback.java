package dev.slidegate.internal.redis;

import dev.slidegate.Reason;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.Leases.Lease;
import dev.slidegate.internal.redis.script.Reply;
import dev.slidegate.internal.store.CallKind;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.store.KeyUsage;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.store.OnStoreFailure;
import dev.slidegate.internal.store.Receipt;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreDecision;
import dev.slidegate.internal.text.KeyDigests;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A policy's {@code on-store-failure}. It decides on this instance's own table, which starts from
 * what the fleet was last seen to have used, and has Redis charged afterwards for what {@code
 * local} admits.
 */
final class StoreFallback {
  private static final long DENIED_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final OnStoreFailure choice;
  private final LocalStore local;
  private final StoreCounts counts;
  private final Leases leases;
  private final FleetUsage fleet;
  private final WriteBack writeBack;

  StoreFallback(
      OnStoreFailure choice, LocalStore local, StoreCounts counts, Leases leases, Wiring wiring) {
    this.choice = choice;
    this.local = local;
    this.counts = counts;
    this.leases = leases;
    this.fleet = new FleetUsage(local, wiring.clock().local());
    this.writeBack = new WriteBack(wiring, local);
  }

  /** Notes a reply, beside this instance's own reading under the same limit. */
  void heard(String digest, Reply reply, StoreDecision own) {
    if (!reply.limit().withoutPlaces().isUnlimited()) {
      fleet.note(digest, reply, own);
    }
  }

  void heard(String key, String digest, Reply reply) {
    heard(digest, reply, local.probe(key, reply.limit(), 0, 0));
  }

  StoreDecision take(String key, Limit limit, long cost, CallKind kind, long catchUpNanos) {
    counts.countFallback();
    if (choice == OnStoreFailure.DENY) {
      return denied(limit);
    }
    String digest = adopt(key);
    StoreDecision decision = local.take(key, limit, cost, kind, catchUpNanos);
    return choice == OnStoreFailure.LOCAL && decision.tookPermits()
        ? owe(digest, decision, cost)
        : asChosen(decision);
  }

  StoreDecision probe(String key, Limit limit, long ahead, long cost) {
    if (choice == OnStoreFailure.DENY) {
      return denied(limit);
    }
    adopt(key);
    return asChosen(local.probe(key, limit, ahead, cost));
  }

  /** Until Redis has been charged for a key, it would hand out the same permits again. */
  @Nullable StoreDecision refusalUntilCharged(String key, Limit limit, long needed) {
    if (choice != OnStoreFailure.LOCAL
        || writeBack.isEmpty()
        || !writeBack.owes(KeyDigests.of(key))) {
      return null;
    }
    StoreDecision own = probe(key, limit, 0, needed);
    if (own.cause() != Cause.LIMIT) {
      return null;
    }
    counts.countFallback();
    return own;
  }

  boolean owes(String digest) {
    return writeBack.owes(digest);
  }

  /** Has Redis charged later for permits that the table has counted already. */
  void chargeLater(String digest, Limit rates, long cost) {
    if (choice != OnStoreFailure.ALLOW) {
      writeBack.add(digest, rates, cost);
    }
  }

  KeyUsage usage(String key, Limit limit) {
    adopt(key);
    return local.usage(key, limit).join().asDegraded();
  }

  /** Call it before the table is changed or read without Redis. Returns the key's digest. */
  String adopt(String key) {
    String digest = KeyDigests.of(key);
    fleet.adopt(key, digest, !writeBack.owes(digest));
    return digest;
  }

  private StoreDecision owe(String digest, StoreDecision own, long cost) {
    Limit limit = own.appliedLimit();
    Limit rates = limit.withoutPlaces();
    long addedNanos =
        cost > 0 && !rates.isUnlimited() ? writeBack.add(digest, rates, cost) : Long.MIN_VALUE;
    Lease lease = own.holdsPlace() ? new Lease(digest, limit) : null;
    if (lease != null) {
      leases.hold(lease, false);
    }
    long[] more = StoreDecision.newMore(limit);
    for (int rate = 1; rate < limit.size(); rate++) {
      StoreDecision.note(more, rate, own.remaining(rate), own.resetNanos(rate));
    }
    Receipt receipt =
        new SharedReceipt(
            own, permits -> writeBack.giveBack(digest, permits, addedNanos), leases, lease);
    return StoreDecision.taken(limit, own.remaining(0), own.resetNanos(0), more, receipt, 0);
  }

  private StoreDecision asChosen(StoreDecision decision) {
    return choice == OnStoreFailure.ALLOW && !decision.allowed() ? decision.letThrough() : decision;
  }

  private static StoreDecision denied(Limit limit) {
    return StoreDecision.unused(limit).refusedFor(Reason.STORE, DENIED_RETRY_NANOS);
  }

  void reset(String key, String digest) {
    fleet.forget(digest);
    writeBack.forget(digest);
    local.reset(key);
  }

  /** It blocks, and throws if other instances could not be told. */
  void resetAll() {
    fleet.forgetAll();
    local.resetAll();
    writeBack.forgetAll();
  }

  void sweep() {
    fleet.sweep();
    writeBack.sweep();
    local.sweep();
  }
}
