package dev.slidegate.internal.grpc;

import dev.slidegate.RateLimitExceededException;
import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.Refusal;
import dev.slidegate.internal.http.RemoteCalls;
import dev.slidegate.internal.rule.InvalidCostException;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.util.Optional;
import org.springframework.core.Ordered;

/**
 * The innermost interceptor of every service, so that no handler for all exceptions sees a refusal.
 */
public final class GrpcCalls implements ServerInterceptor, Ordered {
  private static final Metadata.Key<String> PUSHBACK =
      Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

  private final CurrentExchange exchanges;
  private final RemoteCalls remote;

  public GrpcCalls(CurrentExchange exchanges, RemoteCalls remote) {
    this.exchanges = exchanges;
    this.remote = remote;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata metadata, ServerCallHandler<Q, R> next) {
    LimitedServerCall<Q, R> limited =
        new LimitedServerCall<>(call, new GrpcExchange(call, metadata, remote));
    // The method of a stream from the client is called here, and any other once its request is
    // there.
    limited.run(() -> limited.service = next.startCall(limited, metadata));
    return limited.new Events();
  }

  private final class LimitedServerCall<Q, R>
      extends ForwardingServerCall.SimpleForwardingServerCall<Q, R> {
    private final GrpcExchange exchange;
    private ServerCall.Listener<Q> service = new ServerCall.Listener<>() {};
    private volatile boolean refused;

    LimitedServerCall(ServerCall<Q, R> call, GrpcExchange exchange) {
      super(call);
      this.exchange = exchange;
    }

    void run(Runnable step) {
      Exchange before = exchanges.bind(exchange);
      try {
        step.run();
      } catch (RuntimeException e) {
        if (remote.refusalOf(e) == null) {
          throw e;
        }
        close(Status.fromThrowable(e), new Metadata());
      } finally {
        exchanges.bind(before);
      }
    }

    /** A service may also hand a refusal to {@code onError}. A status of its own choice stays. */
    @Override
    public void close(Status status, Metadata trailers) {
      Throwable cause = status.getCode() == Status.Code.UNKNOWN ? status.getCause() : null;
      Refusal refusal = cause == null ? null : remote.refusalOf(cause);
      if (refusal != null) {
        refused = true;
        pushback(refusal).ifPresent(millis -> trailers.put(PUSHBACK, Long.toString(millis)));
      }
      Status sent = refusal == null ? status : statusOf(refusal);
      exchange.end(sent, refusal != null);
      super.close(sent, trailers);
    }

    private final class Events extends ServerCall.Listener<Q> {
      @Override
      public void onMessage(Q message) {
        unlessRefused(() -> service.onMessage(message));
      }

      @Override
      public void onHalfClose() {
        unlessRefused(service::onHalfClose);
      }

      @Override
      public void onReady() {
        unlessRefused(service::onReady);
      }

      @Override
      public void onCancel() {
        exchange.end(Status.CANCELLED, false);
        service.onCancel();
      }

      /** An interceptor further out may have closed the call, for the service's exception. */
      @Override
      public void onComplete() {
        exchange.end(Status.UNKNOWN, false);
        service.onComplete();
      }

      private void unlessRefused(Runnable step) {
        if (!refused) {
          run(step);
        }
      }
    }
  }

  private static Status statusOf(Refusal refusal) {
    Status status =
        refusal.cause() instanceof InvalidCostException
            ? Status.INVALID_ARGUMENT
            : refusal.status() == 503 ? Status.UNAVAILABLE : Status.RESOURCE_EXHAUSTED;
    return status.withDescription(refusal.inWords());
  }

  /** A negative wait tells a client not to try again. After a shutdown another server may do. */
  private static Optional<Long> pushback(Refusal refusal) {
    if (!(refusal.cause() instanceof RateLimitExceededException exceeded)) {
      return Optional.empty();
    }
    long millis = exceeded.decision().retryAfter().plusNanos(999_999).toMillis();
    // Clients read it as an int.
    return Optional.of(
        refusal.retryAfterSeconds() == 0 || millis > Integer.MAX_VALUE ? -1 : Math.max(1, millis));
  }
}
