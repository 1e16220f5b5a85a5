package dev.slidegate.internal.stomp;

import dev.slidegate.internal.call.CurrentExchange;
import dev.slidegate.internal.call.HttpExchange;
import dev.slidegate.internal.http.RemoteCalls;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.socket.WebSocketHandler;
import org.springframework.web.socket.server.HandshakeInterceptor;
import org.springframework.web.socket.server.support.WebSocketHandlerMapping;
import org.springframework.web.socket.server.support.WebSocketHttpRequestHandler;
import org.springframework.web.socket.sockjs.support.SockJsHttpRequestHandler;
import org.springframework.web.socket.sockjs.transport.TransportHandlingSockJsService;

/** Notes each session's client as the filter sees it, since a message no longer tells. */
public final class Handshakes implements HandshakeInterceptor {
  private static final String CLIENT = Handshakes.class.getName();
  private static final RemoteCalls.Client UNKNOWN = new RemoteCalls.Client("unknown", false);

  private final CurrentExchange exchanges;

  private Handshakes(CurrentExchange exchanges) {
    this.exchanges = exchanges;
  }

  /** Joins the handshake of every STOMP endpoint, with or without SockJS. */
  public static void fit(WebSocketHandlerMapping endpoints, CurrentExchange exchanges) {
    for (Object handler : endpoints.getUrlMap().values()) {
      if (handler instanceof WebSocketHttpRequestHandler plain) {
        plain.getHandshakeInterceptors().add(new Handshakes(exchanges));
      } else if (handler instanceof SockJsHttpRequestHandler sockJs
          && sockJs.getSockJsService() instanceof TransportHandlingSockJsService service) {
        service.getHandshakeInterceptors().add(new Handshakes(exchanges));
      }
    }
  }

  static RemoteCalls.Client clientOf(@Nullable Map<String, Object> session) {
    return session != null && session.get(CLIENT) instanceof RemoteCalls.Client client
        ? client
        : UNKNOWN;
  }

  @Override
  public boolean beforeHandshake(
      ServerHttpRequest request,
      ServerHttpResponse response,
      WebSocketHandler handler,
      Map<String, Object> session) {
    if (exchanges.current() instanceof HttpExchange handshake) {
      session.put(CLIENT, new RemoteCalls.Client(handshake.client(), handshake.isExempt()));
    }
    return true;
  }

  @Override
  public void afterHandshake(
      ServerHttpRequest request,
      ServerHttpResponse response,
      WebSocketHandler handler,
      @Nullable Exception failure) {}
}
