package dev.slidegate.internal.reactive;

import dev.slidegate.internal.call.Exchange;
import dev.slidegate.internal.http.Peer;
import dev.slidegate.internal.http.RequestState;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.websocket.WebsocketInbound;
import reactor.util.context.Context;

/**
 * A request as the server handed it over. Spring's ForwardedHeaderTransformer later puts the
 * leftmost entry, which anyone can write, in the peer's place and removes the headers.
 */
final class ReactiveRequest implements Peer {
  static final String ATTRIBUTE = ReactiveRequest.class.getName();

  private static final boolean NETTY_PRESENT =
      ClassUtils.isPresent(
          "reactor.netty.http.server.HttpServerRequest", ReactiveRequest.class.getClassLoader());

  final RequestState state = new RequestState();

  /** The last exception that the request met, answered or not. */
  volatile @Nullable Throwable exception;

  private volatile Supplier<Mono<? extends Exchange>> exchange = Mono::empty;
  private final ServerHttpRequest request;
  private final List<String> forwarding = new ArrayList<>(0);

  ReactiveRequest(ServerHttpRequest request, String clientIpHeader) {
    this.request = request;
    if (request.getHeaders().getFirst(clientIpHeader) != null) {
      request
          .getHeaders()
          .forEach(
              (name, lines) -> {
                if (name.equalsIgnoreCase(clientIpHeader) && forwarding.isEmpty()) {
                  forwarding.addAll(lines);
                }
              });
    }
  }

  /** The exchange is final once every filter has had its turn to change it. */
  void reachedHandler(Supplier<Mono<? extends Exchange>> last) {
    exchange = last;
  }

  /** Adds what the filters look for, and what annotated methods do. */
  Context addTo(Context context) {
    return context
        .put(ReactiveRequest.class, this)
        .put(Exchange.class, Mono.<Exchange>defer(() -> exchange.get()));
  }

  /** Netty reports a WebSocket's request as done once the handshake is. */
  void noteWebSocket() {
    if (NETTY_PRESENT && request.getHeaders().getFirst("Sec-WebSocket-Version") != null) {
      Netty.noteWebSocket(request, state);
    }
  }

  void clientLeft() {
    exception = new CancellationException("The client left");
  }

  /** Netty can apply forwarding headers from any client, but it still tells the socket's peer. */
  @Override
  public String address() {
    InetSocketAddress peer = NETTY_PRESENT ? Netty.peer(request) : request.getRemoteAddress();
    if (peer == null) {
      return "unknown";
    }
    return peer.getAddress() != null ? peer.getAddress().getHostAddress() : peer.getHostString();
  }

  @Override
  public List<String> forwardingLines() {
    return forwarding;
  }

  /** Where the request goes on after a wait: never on the thread of the timer or the store. */
  Scheduler scheduler() {
    Executor loop = NETTY_PRESENT ? Netty.eventLoop(request) : null;
    return loop != null ? Schedulers.fromExecutor(loop) : Schedulers.parallel();
  }

  /** Loaded only if Reactor Netty is there, though it may serve only as a client. */
  private static final class Netty {
    static @Nullable InetSocketAddress peer(ServerHttpRequest request) {
      if (!(nativeOf(request) instanceof HttpServerRequest own)) {
        return request.getRemoteAddress();
      }
      return own.connectionRemoteAddress() instanceof InetSocketAddress peer ? peer : null;
    }

    static @Nullable Executor eventLoop(ServerHttpRequest request) {
      return nativeOf(request) instanceof Connection connection
          ? connection.channel().eventLoop()
          : null;
    }

    static void noteWebSocket(ServerHttpRequest request, RequestState state) {
      if (nativeOf(request) instanceof Connection http
          && Connection.from(http.channel()) instanceof WebsocketInbound) {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        var unused = http.channel().closeFuture().addListener(done -> closed.complete(true));
        state.holdPlacesUntil(closed);
      }
    }

    private static @Nullable Object nativeOf(ServerHttpRequest request) {
      try {
        return ServerHttpRequestDecorator.getNativeRequest(request);
      } catch (IllegalStateException | IllegalArgumentException noServer) {
        return null;
      }
    }
  }
}
