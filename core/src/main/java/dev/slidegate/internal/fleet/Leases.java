package dev.slidegate.internal.fleet;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.OpenCall;
import dev.slidegate.internal.store.OpenCalls;
import dev.slidegate.internal.store.Share;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * The places that this instance's open calls hold in the shared store under one policy. A place lapses
 * unless it is renewed, so a dead instance's come free by themselves.
 *
 * Renewing adds the place if the store lacks it, which is how one that lapsed or was taken during an
 * outage comes to count for the fleet. A renewal can so overtake a release and bring the place back;
 * whoever renews looks afterwards, and releases it again. A release that fails is repeated until the
 * place must have lapsed.
 */
final class Leases {
  private static final int RENEWALS_PER_LENGTH = 7;
  private static final int MAX_IN_OPERATION = 256;

  /** A random UUID for each lease would read a device, which an event loop must not. */
  private static final long JVM_ID = new SecureRandom().nextLong();

  private static final AtomicLong LAST_ID = new AtomicLong(new SecureRandom().nextLong());

  private final Connection connection;
  private final Sender sender;
  private final OpenCalls calls;
  private final long lengthNanos;
  private final RecurringTask upkeep;
  private final Queue<Unreleased> unreleased = new ConcurrentLinkedQueue<>();

  private record Unreleased(OpenCall.Lease lease, long lapseNanos) {}

  private record Held(OpenCall call, OpenCall.Lease lease) {}

  Leases(Fleet fleet, Sender sender, OpenCalls calls) {
    this.connection = fleet.connection();
    this.sender = sender;
    this.calls = calls;
    this.lengthNanos = connection.backend().lease().toNanos();
    this.upkeep = new RecurringTask(fleet.thread(), this::upkeep);
  }

  OpenCall.Lease create(String digest, @Nullable Share share, Limit limit) {
    return new OpenCall.Lease(
        new UUID(JVM_ID, LAST_ID.incrementAndGet()),
        digest,
        Operation.partOf(share),
        limit.with(List.of(), limit.concurrent()).with(null));
  }

  /**
   * Keeps a place until its call ends. One that the store did not grant is sent at the first
   * chance.
   */
  void hold(OpenCall call, OpenCall.Lease lease, boolean granted) {
    lease.dueNanos = System.nanoTime() + (granted ? lengthNanos / RENEWALS_PER_LENGTH : 0);
    lease.maybeStored = granted;
    call.lease(lease);
    call.atEnd(
        () -> {
          if (lease.maybeStored) {
            release(lease);
          }
        });
    upkeep.start();
  }

  void release(OpenCall.Lease lease) {
    release(lease, System.nanoTime() + lengthNanos);
  }

  private void release(OpenCall.Lease lease, long lapseNanos) {
    var unused =
        send(lease, new Action.Release(lease.id))
            .thenAccept(
                result -> {
                  if (result.reply() == null && lapseNanos - System.nanoTime() > 0) {
                    unreleased.add(new Unreleased(lease, lapseNanos));
                    upkeep.start();
                  }
                });
  }

  /** A share holds its place under the same id. */
  private CompletableFuture<Sender.Result> send(OpenCall.Lease lease, Action action) {
    return sender.send(
        Stream.of("", lease.sharePart)
            .distinct()
            .map(part -> sender.operation(lease.digest, part, lease.limit, action))
            .toList());
  }

  private boolean upkeep() {
    for (int left = unreleased.size(); left > 0; left--) {
      Unreleased again = unreleased.remove();
      release(again.lease, again.lapseNanos);
    }
    long nowNanos = System.nanoTime();
    Map<String, List<Held>> due = new HashMap<>();
    for (OpenCall call : calls.all()) {
      OpenCall.Lease lease = call.lease();
      if (lease != null && nowNanos - lease.dueNanos >= 0) {
        due.computeIfAbsent(lease.digest + lease.sharePart, unused -> new ArrayList<>())
            .add(new Held(call, lease));
      }
    }
    for (List<Held> ofKey : due.values()) {
      for (int from = 0;
          from < ofKey.size() && connection.isAvailable();
          from += MAX_IN_OPERATION) {
        renew(ofKey.subList(from, Math.min(ofKey.size(), from + MAX_IN_OPERATION)), nowNanos);
      }
    }
    return calls.inFlight() > 0 || !unreleased.isEmpty();
  }

  private void renew(List<Held> places, long nowNanos) {
    for (Held held : places) {
      held.lease.maybeStored = true;
      held.lease.dueNanos = nowNanos + lengthNanos / RENEWALS_PER_LENGTH;
    }
    OpenCall.Lease first = places.get(0).lease;
    var unused = send(first, new Action.Renew(places.stream().map(held -> held.lease.id).toList()));
    places.stream().filter(held -> held.call.lease() == null).forEach(held -> release(held.lease));
  }
}
