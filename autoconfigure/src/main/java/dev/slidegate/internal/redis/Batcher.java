package dev.slidegate.internal.redis;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/*
 * Sends requests that arrive together as one script call. A lane has one call in flight; a request
 * that finds it idle leaves at once, and the others leave together when the reply is in. That costs
 * a request at most one more round trip of waiting, spares client and server the work per command,
 * and keeps a key's requests in order, so a refund needs nobody to wait for it.
 *
 * A script's keys must share a slot on a cluster, so there a lane is one key, and elsewhere one
 * script.
 */
final class Batcher {
  /** Bounds the time for which one call keeps the server busy. */
  private static final int MAX_BATCH = 128;

  /** A script adds a request's index to this, and a double holds the sum exactly. */
  private static final long GENERATIONS = 1L << 52;

  private final Link link;

  /** The lanes with a call in flight. A queue is touched only while its mapping is computed. */
  private final ConcurrentHashMap<String, Lane> lanes = new ConcurrentHashMap<>();

  private static final class Lane {
    final Queue<Request> waiting = new ArrayDeque<>(0);
    volatile long sentNanos;

    Lane(long sentNanos) {
      this.sentNanos = sentNanos;
    }
  }

  Batcher(Link link) {
    this.link = link;
  }

  Link link() {
    return link;
  }

  void submit(Request request) {
    String lane = link.isCluster() ? request.target.name() : request.target.script().sha1();
    Lane fresh = new Lane(request.createdNanos);
    Lane current =
        lanes.merge(
            lane,
            fresh,
            (busy, unused) -> {
              busy.waiting.add(request);
              return busy;
            });
    if (current == fresh) {
      send(lane, List.of(request));
    }
  }

  boolean hasCallOlderThan(long nanos) {
    long nowNanos = System.nanoTime();
    return lanes.values().stream().anyMatch(lane -> nowNanos - lane.sentNanos > nanos);
  }

  private void send(String lane, List<Request> batch) {
    var unused =
        call(link, batch)
            .whenComplete(
                (replies, failure) -> {
                  try {
                    if (failure == null) {
                      deliver(batch, replies);
                    } else {
                      batch.forEach(request -> request.reply.completeExceptionally(failure));
                    }
                  } finally {
                    // Last, so that callers who come straight back still catch this one.
                    sendNext(lane);
                  }
                });
  }

  static CompletableFuture<byte[]> call(Link link, List<Request> batch) {
    byte[][] keys = new byte[batch.size()][];
    byte[][] arguments = new byte[batch.size() + 1][];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = batch.get(i).target.name().getBytes(StandardCharsets.US_ASCII);
      arguments[i] = batch.get(i).argument;
    }
    long generation = ThreadLocalRandom.current().nextLong(GENERATIONS);
    arguments[keys.length] = Long.toString(generation).getBytes(StandardCharsets.US_ASCII);
    try {
      return link.run(batch.get(0).target.script(), keys, arguments);
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Leaves out requests whose callers have stopped waiting. */
  private void sendNext(String lane) {
    List<Request> batch = new ArrayList<>();
    lanes.computeIfPresent(
        lane,
        (unused, busy) -> {
          while (batch.size() < MAX_BATCH && !busy.waiting.isEmpty()) {
            Request request = busy.waiting.remove();
            if (!request.reply.isDone()) {
              batch.add(request);
            }
          }
          busy.sentNanos = System.nanoTime();
          return batch.isEmpty() ? null : busy;
        });
    if (!batch.isEmpty()) {
      send(lane, batch);
    }
  }

  static void deliver(List<Request> batch, byte[] replies) {
    int offset = 0;
    for (Request request : batch) {
      request.reply.complete(ByteBuffer.wrap(replies, offset, request.replyBytes));
      offset += request.replyBytes;
    }
  }
}
