package dev.slidegate.compatibility.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.slidegate.compatibility.Shop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** Spring Cloud Gateway with nothing added but the starter and properties. */
class GatewayTest {
  private static final String GATEWAY = "spring.cloud.gateway.server.webflux.";

  @Test
  void aRouteToABackendIsLimitedByApiKey() throws IOException {
    AtomicInteger reached = new AtomicInteger();
    HttpServer backend =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    backend.createContext(
        "/",
        request -> {
          reached.incrementAndGet();
          request.getResponseHeaders().add("RateLimit", "\"backend\";r=9");
          request.sendResponseHeaders(204, -1);
          request.close();
        });
    backend.start();
    try (ConfigurableApplicationContext app =
        Shop.start(
            List.of(),
            GATEWAY + "routes[0].id=books",
            GATEWAY + "routes[0].uri=http://127.0.0.1:" + backend.getAddress().getPort(),
            GATEWAY + "routes[0].predicates[0]=Path=/**",
            GATEWAY + "globalcors.cors-configurations.[/**].allowed-origins=https://app.example",
            GATEWAY + "globalcors.cors-configurations.[/**].allowed-methods=GET",
            "slidegate.policies.api.paths=/api/**",
            "slidegate.policies.api.limit=1/1m",
            "slidegate.policies.api.key=header:X-API-Key")) {
      assertThat(Shop.get(app, "/api/books", "X-API-Key", "first").headers().allValues("RateLimit"))
          .containsExactly("\"api\";r=0;t=60", "\"backend\";r=9");
      assertThat(Shop.get(app, "/api/books", "X-API-Key", "second").statusCode()).isEqualTo(204);
      // The backend may tidy a path that the gateway passes on as it is.
      assertThat(
              Stream.of("/api/books", "/x/../api/books", "/api%2Fbooks")
                  .map(path -> Shop.get(app, path, "X-API-Key", "first").statusCode()))
          .containsOnly(429);
      HttpResponse<String> refused =
          Shop.get(app, "/api/books", "X-API-Key", "first", "Origin", "https://app.example");

      assertThat(refused.headers().map())
          .containsKeys("retry-after", "access-control-allow-origin");
      assertThat(refused.body()).contains("\"violated-policies\":[\"api\"]");
      assertThat(reached).hasValue(2);
    } finally {
      backend.stop(0);
    }
  }
}
