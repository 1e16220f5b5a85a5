package dev.slidegate.internal.http.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.support.App;
import dev.slidegate.support.Sockets;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;

class WebSocketsTest {
  public static class Silent extends Endpoint {
    @Override
    public void onOpen(Session session, EndpointConfig config) {}
  }

  /** Upgrades as Spring's own handshake does. */
  @RestController
  static class OnTomcat {
    @GetMapping("/ws")
    void upgrade(HttpServletRequest request, HttpServletResponse response) throws Exception {
      ServerContainer container =
          (ServerContainer)
              request.getServletContext().getAttribute(ServerContainer.class.getName());
      container.upgradeHttpToWebSocket(
          request,
          response,
          ServerEndpointConfig.Builder.create(Silent.class, "/ws").build(),
          Map.of());
    }
  }

  static class OnNetty {
    @Bean
    SimpleUrlHandlerMapping sockets() {
      WebSocketHandler silent = session -> session.receive().then();
      return new SimpleUrlHandlerMapping(Map.of("/ws", silent), -1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TOMCAT", "NETTY"})
  void aSocketHoldsItsPlaceUntilItCloses(App.Server server) {
    try (App app =
        new App(
            server,
            OnEachServer.policies("sockets: paths=/ws | limit=2 concurrent | key=ip"),
            server == App.Server.NETTY ? OnNetty.class : OnTomcat.class)) {
      Sockets.assertTwoHoldTheirPlaces(app, "/ws", "sockets", 429);

      assertThat(app.status("/ws", "Sec-WebSocket-Version", "13"))
          .as("no handshake")
          .isEqualTo(400);
      await().until(() -> app.meter("in.flight", "sockets") == 0);
    }
  }
}
