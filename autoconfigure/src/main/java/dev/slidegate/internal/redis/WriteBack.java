package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.redis.RoundTrips.Result;
import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.link.Script;
import dev.slidegate.internal.redis.script.KeyNames;
import dev.slidegate.internal.redis.script.Request;
import dev.slidegate.internal.redis.script.Requests;
import dev.slidegate.internal.redis.script.ScriptClock;
import dev.slidegate.internal.store.LocalStore;
import dev.slidegate.internal.time.RecurringWarning;
import dev.slidegate.internal.window.RecentAdmissions;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * What this instance has admitted under one policy without Redis, until it is charged there.
 *
 * A key's admissions leave the map as they are sent, and return only if Redis surely did nothing, so
 * none is charged twice. Each goes with its age, by which the script leaves out those whose window has
 * closed and those from before a reset. A reset leaves its time in Redis for that purpose: a key's
 * beside the key, and a whole policy's in a key of its own, which may be on another server and so is
 * read first.
 */
final class WriteBack {
  private static final Script RESET_TIME = Script.named("reset-time");

  /** The record, its digest and its node in the map. */
  private static final long KEY_BYTES = RecentAdmissions.BYTES + 150;

  private final Connection connection;
  private final RoundTrips redis;
  private final Requests requests;
  private final KeyNames names;
  private final ScriptClock clock;
  private final LocalStore local;
  private final Chore chore;
  private final RecurringWarning unrecorded =
      new RecurringWarning(WriteBack.class, System::nanoTime);
  private final ConcurrentHashMap<String, Owed> owed = new ConcurrentHashMap<>();

  /** Whoever sets this may use the cursor, which goes on past keys that a full Redis turns away. */
  private final AtomicBoolean sending = new AtomicBoolean();

  private Iterator<String> cursor = Collections.emptyIterator();

  /** The digest that has left the map and is not yet ahead of later calls on the way to Redis. */
  private volatile @Nullable String leaving;

  /** Its admissions are touched only while its mapping is computed, or once it has left the map. */
  private record Owed(Limit rates, RecentAdmissions admissions, long latestNanos) {}

  WriteBack(Wiring wiring, LocalStore local) {
    this.connection = wiring.connection();
    this.redis = wiring.redis();
    this.requests = wiring.requests();
    this.names = wiring.names();
    this.clock = wiring.clock();
    this.local = local;
    this.chore = new Chore(wiring.thread(), this::start);
  }

  boolean isEmpty() {
    return owed.isEmpty() && leaving == null;
  }

  boolean owes(String digest) {
    return owed.containsKey(digest) || digest.equals(leaving);
  }

  /** Notes an admission, and returns its time. */
  long add(String digest, Limit rates, long cost) {
    Owed now =
        owed.compute(
            digest,
            (unused, before) -> {
              if (before == null
                  && !(owed.size() < local.maxKeys() && local.memory().tryReserve(KEY_BYTES))) {
                return null;
              }
              long nowNanos = clock.local().nanos();
              RecentAdmissions admissions =
                  before != null ? before.admissions : new RecentAdmissions(nowNanos);
              admissions.add(cost, nowNanos);
              return new Owed(rates, admissions, nowNanos);
            });
    if (now == null) {
      unrecorded.log(
          "Policy "
              + rates.policy()
              + " has admitted more keys without Redis than it has memory to note, so some will not be charged"
              + " there afterwards. Its max-keys or slidegate.max-memory is the bound.",
          null);
      return Long.MIN_VALUE;
    }
    chore.start();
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

  /**
   * Forgets every key, here and in what other instances have yet to send. It blocks, and throws if
   * it fails.
   */
  void forgetAll() {
    owed.keySet().forEach(this::forget);
    long lifeMillis = requests.longestWindow().toMillis() + 1;
    resetTime(Long.toString(clock.micros()), Long.toString(lifeMillis)).join();
  }

  void sweep() {
    long nowNanos = clock.local().nanos();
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
    return Requests.reachNanos(rate) * (1 + (double) rate.capacity() / Math.max(1, rate.count()));
  }

  private CompletableFuture<Long> resetTime(String... arguments) {
    return connection
        .run(
            RESET_TIME,
            List.of(names.resetTime()),
            Stream.of(arguments).map(text -> text.getBytes(StandardCharsets.US_ASCII)).toList())
        .thenApply(micros -> Long.valueOf(new String(micros, StandardCharsets.US_ASCII)));
  }

  private boolean start() {
    if (!owed.isEmpty() && connection.isAvailable() && !sending.getAndSet(true)) {
      var unused =
          resetTime()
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
    for (int left = connection.bulk(); left > 0 && cursor.hasNext(); left--) {
      String digest = cursor.next();
      leaving = digest;
      Owed key = owed.remove(digest);
      if (key != null) {
        Request request =
            requests.writeBack(digest, key.rates, key.admissions.pairs(), resetMicros);
        allCharged =
            allCharged.thenCombine(
                redis.send(request).thenApply(result -> end(digest, key, result)),
                Boolean::logicalAnd);
      }
      leaving = null;
    }
    return allCharged;
  }

  private boolean end(String digest, Owed sent, Result result) {
    if (result.untouched()) {
      owed.merge(digest, sent, (newer, older) -> join(older, newer));
    } else {
      local.memory().add(-KEY_BYTES);
    }
    return result.reply() != null;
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
