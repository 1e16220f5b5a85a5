package dev.slidegate.internal.fleet;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.time.RecurringWarning;
import dev.slidegate.internal.window.RecentAdmissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/*
 * What this instance has admitted under one policy without the shared store, until it is charged there.
 *
 * A key's admissions leave the map as they are sent, and return only if the store surely did nothing, so
 * none is charged twice. Each goes with its age, by which the store leaves out those whose window has
 * closed and those from before a reset. A reset leaves its time in the store for that purpose: a key's
 * beside the key, and a whole policy's apart, which may be on another server and so is read first.
 */
final class WriteBack {
  /** The record, its digest and its node in the map. */
  private static final long KEY_BYTES = RecentAdmissions.BYTES + 150;

  private final Fleet fleet;
  private final Sender sender;
  private final TimeSource time;
  private final MemoryStore local;
  private final RecurringTask task;
  private final RecurringWarning unrecorded =
      new RecurringWarning(WriteBack.class, System::nanoTime);
  private final ConcurrentHashMap<String, Owed> owed = new ConcurrentHashMap<>();

  /** Whoever sets this may use the cursor, which goes on past keys that the store turns away. */
  private final AtomicBoolean sending = new AtomicBoolean();

  private Iterator<String> cursor = Collections.emptyIterator();

  /**
   * The digest that has left the map and is not yet ahead of later calls on the way to the store.
   */
  private volatile @Nullable String leaving;

  /** Its admissions are touched only while its mapping is computed, or once it has left the map. */
  private record Owed(Limit rates, RecentAdmissions admissions, long latestNanos) {}

  WriteBack(Fleet fleet, Sender sender, MemoryStore local) {
    this.fleet = fleet;
    this.sender = sender;
    this.time = fleet.clock().local();
    this.local = local;
    this.task = new RecurringTask(fleet.thread(), this::start);
  }

  boolean isEmpty() {
    return owed.isEmpty() && leaving == null;
  }

  boolean owes(String digest) {
    return owed.containsKey(digest) || digest.equals(leaving);
  }

  /** Notes an admission, and returns its time. */
  long add(String digest, Limit limit, long cost) {
    Limit rates = limit.withoutPlaces();
    Owed now =
        owed.compute(
            digest,
            (unused, before) -> {
              if (before == null
                  && !(owed.size() < local.maxKeys() && local.memory().tryReserve(KEY_BYTES))) {
                return null;
              }
              long nowNanos = time.nanos();
              RecentAdmissions admissions =
                  before != null ? before.admissions : new RecentAdmissions(nowNanos);
              admissions.add(cost, nowNanos);
              return new Owed(rates, admissions, nowNanos);
            });
    if (now == null) {
      unrecorded.log(
          "Policy "
              + rates.policy()
              + " has admitted more keys without its store than it has memory to note, so some will not be charged"
              + " there afterwards. Its max-keys or slidegate.max-memory is the bound.",
          null);
      return Long.MIN_VALUE;
    }
    task.start();
    return now.latestNanos;
  }

  /** Permits that have been sent stay charged. */
  void giveBack(String digest, long permits, long addedNanos) {
    owed.computeIfPresent(
        digest,
        (unused, key) -> {
          if (key.admissions.covers(addedNanos)) {
            key.admissions.giveBack(permits, addedNanos);
          }
          return key;
        });
  }

  void forget(String digest) {
    if (owed.remove(digest) != null) {
      local.memory().add(-KEY_BYTES);
    }
  }

  void forgetAll() {
    owed.keySet().forEach(this::forget);
  }

  void sweep() {
    long nowNanos = time.nanos();
    owed.forEach(
        (digest, key) -> {
          if (key.rates.rates().stream()
                  .allMatch(rate -> nowNanos - key.latestNanos > reachNanos(rate))
              && owed.remove(digest, key)) {
            local.memory().add(-KEY_BYTES);
          }
        });
  }

  /** A bucket with a large burst, or a debt, takes longer than a window to drain. */
  private static double reachNanos(Rate rate) {
    return rate.reachNanos() * (1 + (double) rate.capacity() / Math.max(1, rate.count()));
  }

  private boolean start() {
    if (!owed.isEmpty() && fleet.connection().isAvailable() && !sending.getAndSet(true)) {
      // The tables say how the store spells the policy.
      var unused =
          fleet
              .state()
              .whenFresh()
              .thenCompose(
                  fresh -> fleet.connection().run(link -> link.resetMicros(sender.storedName())))
              .thenCompose(this::sendSome)
              .whenComplete(
                  (allCharged, failure) -> {
                    sending.set(false);
                    if (failure == null && allCharged) {
                      start();
                    }
                  });
    }
    return !owed.isEmpty() || sending.get();
  }

  /** A few at a time, so that decisions are not held up behind them. */
  private CompletableFuture<Boolean> sendSome(long resetMicros) {
    if (!cursor.hasNext()) {
      cursor = owed.keySet().iterator();
    }
    CompletableFuture<Boolean> allCharged = CompletableFuture.completedFuture(true);
    for (int left = fleet.connection().bulk(); left > 0 && cursor.hasNext(); left--) {
      String digest = cursor.next();
      leaving = digest;
      Owed key = owed.remove(digest);
      if (key != null) {
        allCharged = allCharged.thenCombine(send(digest, key, resetMicros), Boolean::logicalAnd);
      }
      leaving = null;
    }
    return allCharged;
  }

  private CompletableFuture<Boolean> send(String digest, Owed key, long resetMicros) {
    long nowNanos = time.nanos();
    long[] pairs = key.admissions.pairs();
    List<Action.Admitted> admissions = new ArrayList<>();
    for (int at = 0; at < pairs.length; at += 2) {
      admissions.add(new Action.Admitted(nowNanos - pairs[at], pairs[at + 1]));
    }
    return sender
        .send(digest, key.rates, new Action.WriteBack(admissions, resetMicros))
        .thenApply(
            result -> {
              local.memory().add(-KEY_BYTES);
              result.ifNotApplied(
                  () -> {
                    local.memory().add(KEY_BYTES);
                    owed.merge(digest, key, (newer, older) -> join(older, newer));
                    task.start();
                  });
              return result.reply() != null;
            });
  }

  private Owed join(Owed older, Owed newer) {
    long[] pairs = newer.admissions.pairs();
    for (int at = 0; at < pairs.length; at += 2) {
      older.admissions.add(pairs[at + 1], pairs[at]);
    }
    local.memory().add(-KEY_BYTES);
    return new Owed(newer.rates, older.admissions, newer.latestNanos);
  }
}
