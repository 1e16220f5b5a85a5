package dev.slidegate.internal.redis;

import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreCounts.StoreCall;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Sends one policy's requests, and tells its meters and the breaker how each ended. */
final class RoundTrips {
  private final Breaker breaker;
  private final StoreCounts counts;
  private final long timeoutNanos;

  RoundTrips(Breaker breaker, StoreCounts counts, long timeoutNanos) {
    this.breaker = breaker;
    this.counts = counts;
    this.timeoutNanos = timeoutNanos;
  }

  boolean isAvailable() {
    return breaker.batcher() != null;
  }

  /** Returns the reply, or null if Redis gave none in time. */
  @Nullable ByteBuffer ask(Request request) {
    Batcher batcher = breaker.batcher();
    if (batcher == null) {
      return null;
    }
    batcher.submit(request);
    try {
      ByteBuffer reply = request.await(timeoutNanos);
      report(batcher, request, null);
      return reply;
    } catch (ExecutionException | TimeoutException e) {
      report(batcher, request, e);
      return null;
    }
  }

  /** Completes with the reply, or with null if Redis gave none in time. */
  CompletableFuture<@Nullable ByteBuffer> send(Request request) {
    Batcher batcher = breaker.batcher();
    if (batcher == null) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<@Nullable ByteBuffer> reply =
        request
            .reply
            .orTimeout(timeoutNanos, TimeUnit.NANOSECONDS)
            .handle(
                (bytes, failure) -> {
                  report(batcher, request, failure);
                  return bytes;
                });
    batcher.submit(request);
    return reply;
  }

  /** Does not wait. Later requests for the same key still come after this one. */
  void tell(Request request) {
    Batcher batcher = breaker.batcher();
    if (batcher != null) {
      var unused =
          request.reply.whenComplete((reply, failure) -> report(batcher, request, failure));
      batcher.submit(request);
    }
  }

  /** Says whether Redis could be asked; throws what the client throws. */
  boolean deleteAll(String pattern) {
    Batcher batcher = breaker.batcher();
    if (batcher != null) {
      batcher.link().deleteAll(pattern);
    }
    return batcher != null;
  }

  private void report(Batcher batcher, Request request, @Nullable Throwable failure) {
    StoreCall outcome = StoreCall.SUCCESS;
    if (failure == null) {
      breaker.succeeded();
    } else {
      outcome = failure instanceof TimeoutException ? StoreCall.TIMEOUT : StoreCall.ERROR;
      breaker.failed(batcher, request, failure);
    }
    counts.storeCalls(outcome).record(System.nanoTime() - request.createdNanos);
  }
}
