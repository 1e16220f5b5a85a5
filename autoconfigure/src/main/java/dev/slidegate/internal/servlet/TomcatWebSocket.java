package dev.slidegate.internal.servlet;

import dev.slidegate.internal.http.RequestState;
import dev.slidegate.internal.time.Timer;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpUpgradeHandler;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.apache.tomcat.websocket.server.WsHttpUpgradeHandler;
import org.jspecify.annotations.Nullable;

/**
 * Tomcat's side of a WebSocket, which also tells when the socket closes. The servlet API has no
 * listener for that. Tomcat creates it by reflection.
 */
public final class TomcatWebSocket extends WsHttpUpgradeHandler {
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private volatile @Nullable SocketWrapperBase<?> socket;

  /** A request whose places stay taken until its WebSocket closes, if it becomes one. */
  static HttpServletRequest watching(HttpServletRequest request, RequestState state, Timer timer) {
    return new HttpServletRequestWrapper(request) {
      @Override
      public <T extends HttpUpgradeHandler> T upgrade(Class<T> type)
          throws IOException, ServletException {
        if (!WsHttpUpgradeHandler.class.equals(type)) {
          return super.upgrade(type);
        }
        TomcatWebSocket handler = super.upgrade(TomcatWebSocket.class);
        state.holdPlacesUntil(handler.closed);
        // Tomcat destroys no handler whose handshake broke, or whose socket another thread closed.
        Poll poll = new Poll(timer, handler::isGone, () -> handler.closed.complete(true));
        var unused = handler.closed.thenRun(poll::stop);
        return type.cast(handler);
      }
    };
  }

  private boolean isGone() {
    SocketWrapperBase<?> own = socket;
    return own == null || own.isClosed();
  }

  @Override
  public void setSocketWrapper(SocketWrapperBase<?> socket) {
    this.socket = socket;
    super.setSocketWrapper(socket);
  }

  @Override
  public void destroy() {
    closed.complete(true);
    super.destroy();
  }
}
