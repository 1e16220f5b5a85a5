package dev.slidegate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A test's WebSockets to an application. */
public final class Sockets {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  private Sockets() {}

  private static CompletableFuture<WebSocket> open(App app, String path) {
    return CLIENT
        .newWebSocketBuilder()
        .buildAsync(URI.create("ws://127.0.0.1:" + app.port() + path), new WebSocket.Listener() {});
  }

  /**
   * Checks a path under {@code 2 concurrent}, whose third handshake is refused with this status.
   */
  public static void assertTwoHoldTheirPlaces(App app, String path, String policy, int status) {
    WebSocket polite = open(app, path).join();
    WebSocket rude = open(app, path).join();

    assertThatThrownBy(() -> open(app, path).join())
        .cause()
        .isInstanceOfSatisfying(
            WebSocketHandshakeException.class,
            refused -> assertThat(refused.getResponse().statusCode()).isEqualTo(status));
    app.time.advance(Duration.ofMinutes(1));
    assertThat(app.meter("in.flight", policy)).isEqualTo(2);

    polite.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
    await().until(() -> app.meter("in.flight", policy) == 1);
    rude.abort();
    await().until(() -> app.meter("in.flight", policy) == 0);
  }
}
