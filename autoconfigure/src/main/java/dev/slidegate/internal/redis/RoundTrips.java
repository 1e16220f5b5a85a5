package dev.slidegate.internal.redis;

import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.link.Connection.HeldUpException;
import dev.slidegate.internal.redis.link.Connection.NotConnectedException;
import dev.slidegate.internal.redis.script.Reply;
import dev.slidegate.internal.redis.script.Request;
import dev.slidegate.internal.store.StoreCounts;
import dev.slidegate.internal.store.StoreCounts.StoreCall;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Sends one policy's requests, and tells its meters and the log how each ended. */
final class RoundTrips {
  private static final long LASTING_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long CALM_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String policy;
  private final Connection connection;
  private final StoreCounts counts;
  private final RecurringWarning warning = new RecurringWarning(RoundTrips.class, System::nanoTime);
  private long firstFailureNanos;
  private long latestFailureNanos = System.nanoTime() - CALM_NANOS;

  /**
   * How a request ended.
   *
   * @param reply null if Redis did not decide it
   * @param untouched whether it is certain that Redis did nothing, so that it may be sent again
   */
  record Result(@Nullable Reply reply, boolean untouched) {}

  RoundTrips(String policy, Connection connection, StoreCounts counts) {
    this.policy = policy;
    this.connection = connection;
    this.counts = counts;
  }

  /** Never blocks or fails. Later requests for the same key come after this one. */
  CompletableFuture<Result> send(Request request) {
    CompletableFuture<Result> result = expect(request);
    connection.submit(request.alone());
    return result;
  }

  /** The same for a request that the caller is about to submit. */
  CompletableFuture<Result> expect(Request request) {
    long startNanos = System.nanoTime();
    return request.reply().handle((reply, failure) -> end(reply, failure, startNanos));
  }

  private Result end(Reply reply, @Nullable Throwable failure, long startNanos) {
    if (failure instanceof NotConnectedException) {
      return new Result(null, true);
    }
    boolean decided = failure == null && !reply.isOutOfMemory();
    StoreCall outcome = failure instanceof TimeoutException ? StoreCall.TIMEOUT : StoreCall.ERROR;
    counts.storeCalls(decided ? StoreCall.SUCCESS : outcome).record(System.nanoTime() - startNanos);
    if (decided) {
      return new Result(reply, false);
    }
    if (failure == null) {
      warning.log(
          "Redis is out of memory (OOM), so policy "
              + policy
              + " decides new keys by its on-store-failure. Raise maxmemory.",
          null);
    } else if (failuresLast() && connection.isAvailable()) {
      warning.log(
          "Some calls to Redis keep failing, and policy "
              + policy
              + " decides those by its on-store-failure. Cause: "
              + SettingException.quote(NestedExceptionUtils.getMostSpecificCause(failure))
              + ".",
          null);
    }
    return new Result(null, failure == null || failure instanceof HeldUpException);
  }

  /** Notes a failure. Too few in a row to lose the link would otherwise go unreported for good. */
  private synchronized boolean failuresLast() {
    long nowNanos = System.nanoTime();
    if (nowNanos - latestFailureNanos >= CALM_NANOS) {
      firstFailureNanos = nowNanos;
    }
    latestFailureNanos = nowNanos;
    return nowNanos - firstFailureNanos >= LASTING_NANOS;
  }
}
