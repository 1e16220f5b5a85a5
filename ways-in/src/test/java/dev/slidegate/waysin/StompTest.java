package dev.slidegate.waysin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.lang.reflect.Type;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.core.annotation.Order;
import org.springframework.messaging.handler.annotation.MessageExceptionHandler;
import org.springframework.messaging.simp.stomp.StompHeaders;
import org.springframework.messaging.simp.stomp.StompSession;
import org.springframework.messaging.simp.stomp.StompSessionHandlerAdapter;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.socket.WebSocketHttpHeaders;
import org.springframework.web.socket.client.standard.StandardWebSocketClient;
import org.springframework.web.socket.messaging.WebSocketStompClient;

@Timeout(120)
class StompTest {
  /** Signs in whoever the handshake names. */
  static class SignIn implements Filter {
    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      chain.doFilter(
          new HttpServletRequestWrapper((HttpServletRequest) request) {
            @Override
            public Principal getUserPrincipal() {
              String name = getHeader("User");
              return name == null ? null : () -> name;
            }
          },
          response);
    }
  }

  @ControllerAdvice
  @Order(0)
  static class CatchAll {
    @MessageExceptionHandler
    void fail(Exception failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static final class Chatter extends StompSessionHandlerAdapter {
    final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    final StompSession session;

    Chatter(Application application, String header, String value) {
      WebSocketHttpHeaders handshake = new WebSocketHttpHeaders();
      handshake.add(header, value);
      session =
          new WebSocketStompClient(new StandardWebSocketClient())
              .connectAsync("ws://127.0.0.1:" + application.port() + "/ws", handshake, this)
              .join();
      session.subscribe("/user/queue/errors", this);
      session.subscribe("/topic/chat", this);
    }

    @Override
    public Type getPayloadType(StompHeaders headers) {
      return byte[].class;
    }

    @Override
    public void handleFrame(StompHeaders headers, Object body) {
      heard.add(
          new String((byte[]) body, UTF_8)
              + (headers.containsKey("Retry-After")
                  ? " for " + headers.getFirst("Retry-After")
                  : ""));
    }

    /** The next thing that it hears after saying this. */
    String say(String text) throws InterruptedException {
      StompHeaders headers = new StompHeaders();
      headers.setDestination("/app/chat");
      headers.set("room", text.substring(0, 1));
      session.send(headers, text.getBytes(UTF_8));
      return heard.take();
    }
  }

  private static Application start(String properties) {
    return new Application(
        "websocket",
        "spring.main.web-application-type=servlet\nslidegate.policies.chat.algorithm=sliding-log\n"
            + properties,
        ChatController.class,
        ChatConfiguration.class,
        SignIn.class,
        CatchAll.class);
  }

  @Test
  void onlyTheSenderHearsOfARefusalAndStaysConnected() throws InterruptedException {
    try (Application application = start("")) {
      Chatter ann = new Chatter(application, "User", "ann");
      assertThat(List.of(ann.say("one"), ann.say("two"))).containsExactly("one", "two");
      Chatter bob = new Chatter(application, "User", "bob");
      assertThat(bob.say("hello")).isEqualTo("hello");
      assertThat(ann.heard.take()).isEqualTo("hello");

      assertThat(ann.say("three"))
          .contains("\"status\":429", "\"violated-policies\":[\"chat\"]")
          .endsWith(" for 60");

      application.time.advance(Duration.ofMinutes(1));
      assertThat(ann.say("four")).isEqualTo("four");
      assertThat(bob.heard.take()).isEqualTo("four");
      assertThat(application.complaints).isEmpty();
    }
  }

  @Test
  void keysReadTheFramesHeadersAndTheHandshakesAddress() throws InterruptedException {
    try (Application application =
        start(
            "slidegate.policies.chat.key=ip + header:room\nslidegate.http.trusted-proxies=127.0.0.1")) {
      Chatter anonymous = new Chatter(application, "X-Forwarded-For", "203.0.113.7");

      assertThat(List.of(anonymous.say("a1"), anonymous.say("a2"), anonymous.say("b1")))
          .containsExactly("a1", "a2", "b1");
      assertThat(anonymous.say("a3")).contains("\"status\":429");
      assertThat(application.limiter("chat").peek("203.0.113.7|a").remaining()).isZero();
    }
  }
}
