package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Quota;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One thing asked of a script about one key, and its reply to come. */
final class Request {
  /** In place of a time, has the script read the server's clock. */
  static final long SERVER_CLOCK = -1;

  private static final byte TAKE = 0;
  private static final byte PROBE = 1;
  private static final byte REFUND = 2;
  private static final byte RESET = 3;
  private static final byte CHARGE = 4;
  private static final int HEAD_BYTES = 1 + 4 * Double.BYTES + Integer.BYTES;
  private static final int RATE_BYTES = 4 * Double.BYTES;

  final Target target;
  final byte[] argument;
  final int replyBytes;
  final long createdNanos = System.nanoTime();
  final CompletableFuture<ByteBuffer> reply = new CompletableFuture<>();

  /** A key in Redis, and the script that understands it. */
  record Target(Script script, String digest, String name) {}

  /**
   * The detail is a take's catch-up time, the permits ahead of a probe, or when a refund was taken.
   */
  private Request(
      Target target,
      byte action,
      Limit limit,
      long clockMicros,
      long cost,
      long detail,
      long generation) {
    ByteBuffer bytes =
        ByteBuffer.allocate(HEAD_BYTES + RATE_BYTES * limit.size()).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put(action);
    put(bytes, clockMicros, cost, detail, generation);
    bytes.putInt(RATE_BYTES * limit.size());
    for (int rate = 0; rate < limit.size(); rate++) {
      Quota quota = limit.quota(rate);
      long slotMicros = (quota.slotNanos() + 999) / 1000;
      put(bytes, quota.windowNanos() / 1000, quota.count(), quota.capacity(), slotMicros);
    }
    this.target = target;
    this.argument = bytes.array();
    this.replyBytes = action == TAKE || action == PROBE ? Reply.bytes(limit) : 0;
  }

  static Request take(Target target, Limit limit, long clockMicros, long cost, long catchUpNanos) {

    return new Request(target, TAKE, limit, clockMicros, cost, catchUpNanos / 1000, 0);
  }

  static Request probe(Target target, Limit limit, long clockMicros, long ahead, long cost) {
    return new Request(target, PROBE, limit, clockMicros, cost, ahead, 0);
  }

  static Request refund(Target target, Limit limit, long clockMicros, long cost, Reply taken) {
    return new Request(
        target, REFUND, limit, clockMicros, cost, taken.takenMicros, taken.generation);
  }

  static Request charge(Target target, Limit limit, long clockMicros, long cost) {
    return new Request(target, CHARGE, limit, clockMicros, cost, 0, 0);
  }

  static Request reset(Target target, Limit anyLimit) {
    return new Request(target, RESET, anyLimit, SERVER_CLOCK, 0, 0, 0);
  }

  /**
   * Waits for the reply, and withdraws the request if it is late. An interrupt is kept for later:
   * the wait is short, and giving up would let an interrupted caller past the shared limit.
   */
  ByteBuffer await(long timeoutNanos) throws ExecutionException, TimeoutException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return reply.get(timeoutNanos - (System.nanoTime() - createdNanos), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (TimeoutException e) {
          if (reply.cancel(false)) {
            throw new TimeoutException("No answer within " + timeoutNanos / 1_000_000 + " ms");
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void put(ByteBuffer bytes, long first, long second, long third, long fourth) {
    bytes
        .putDouble((double) first)
        .putDouble((double) second)
        .putDouble((double) third)
        .putDouble((double) fourth);
  }
}
