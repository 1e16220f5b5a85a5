package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.script.Requests;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/*
 * The places that this instance's calls hold in Redis under one policy. A place lapses unless it is
 * renewed, so a dead instance's come free by themselves.
 *
 * Renewing adds the place if Redis lacks it, which is how one that lapsed or was taken during an
 * outage comes to count for the fleet. A renewal can so overtake a release and bring the place back;
 * whoever renews looks afterwards, and releases it again. A release that fails is repeated until the
 * place must have lapsed.
 */
final class Leases {
  /** With the time that a renewal may be on its way, a dead instance's places last under 15 s. */
  static final Duration LENGTH = Duration.ofSeconds(14);

  private static final int RENEWALS_PER_LENGTH = 7;
  private static final int MAX_IN_REQUEST = 256;

  /** A random UUID for each lease would read a device, which an event loop must not. */
  private static final long JVM_ID = new SecureRandom().nextLong();

  private static final AtomicLong LAST_ID = new AtomicLong(new SecureRandom().nextLong());

  private final Connection connection;
  private final Requests requests;
  private final RoundTrips redis;
  private final long lengthNanos;
  private final Chore chore;
  private final Set<Lease> held = ConcurrentHashMap.newKeySet();
  private final Queue<Unreleased> unreleased = new ConcurrentLinkedQueue<>();

  /** One call's place. */
  static final class Lease {
    final UUID id = new UUID(JVM_ID, LAST_ID.incrementAndGet());
    private final String digest;
    private final Limit limit;

    /** When it is renewed next. */
    private volatile long dueNanos;

    private volatile boolean maybeInRedis;

    Lease(String digest, Limit limit) {
      this.digest = digest;
      this.limit = limit;
    }
  }

  private record Unreleased(Lease lease, long lapseNanos) {}

  Leases(Wiring wiring, Duration length) {
    this.connection = wiring.connection();
    this.requests = wiring.requests();
    this.redis = wiring.redis();
    this.lengthNanos = length.toNanos();
    this.chore = new Chore(wiring.thread(), this::upkeep);
  }

  /**
   * Keeps a place until it is released. One that Redis did not grant is sent at the first chance.
   */
  void hold(Lease lease, boolean granted) {
    lease.dueNanos = System.nanoTime() + (granted ? lengthNanos / RENEWALS_PER_LENGTH : 0);
    lease.maybeInRedis = granted;
    held.add(lease);
    chore.start();
  }

  void release(Lease lease) {
    held.remove(lease);
    if (lease.maybeInRedis) {
      sendRelease(lease, System.nanoTime() + lengthNanos);
    }
  }

  /** Redis may have granted a place without the reply having come. */
  void releaseUnconfirmed(Lease lease) {
    lease.maybeInRedis = true;
    release(lease);
  }

  private void sendRelease(Lease lease, long lapseNanos) {
    var unused =
        redis
            .send(requests.release(lease.digest, lease.limit, lease.id))
            .thenAccept(
                result -> {
                  if (result.reply() == null && lapseNanos - System.nanoTime() > 0) {
                    unreleased.add(new Unreleased(lease, lapseNanos));
                    chore.start();
                  }
                });
  }

  private boolean upkeep() {
    for (int left = unreleased.size(); left > 0; left--) {
      Unreleased again = unreleased.remove();
      sendRelease(again.lease, again.lapseNanos);
    }
    long nowNanos = System.nanoTime();
    Map<String, List<Lease>> due =
        held.stream()
            .filter(lease -> nowNanos - lease.dueNanos >= 0)
            .collect(Collectors.groupingBy(lease -> lease.digest));
    for (List<Lease> ofKey : due.values()) {
      for (int from = 0; from < ofKey.size(); from += MAX_IN_REQUEST) {
        renew(ofKey.subList(from, Math.min(ofKey.size(), from + MAX_IN_REQUEST)), nowNanos);
      }
    }
    return !held.isEmpty() || !unreleased.isEmpty();
  }

  private void renew(List<Lease> leases, long nowNanos) {
    if (!connection.isAvailable()) {
      return;
    }
    for (Lease lease : leases) {
      lease.maybeInRedis = true;
      lease.dueNanos = nowNanos + lengthNanos / RENEWALS_PER_LENGTH;
    }
    Lease first = leases.get(0);
    var unused =
        redis.send(
            requests.renew(
                first.digest, first.limit, leases.stream().map(lease -> lease.id).toList()));
    leases.stream().filter(lease -> !held.contains(lease)).forEach(this::release);
  }
}
