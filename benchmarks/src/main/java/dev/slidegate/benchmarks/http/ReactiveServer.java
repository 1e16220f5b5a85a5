package dev.slidegate.benchmarks.http;

import dev.slidegate.benchmarks.harness.Boot;
import java.util.List;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** A WebFlux handler on /admitted, under a limit that is never reached. */
public final class ReactiveServer {
  private ReactiveServer() {}

  @RestController
  static class Handler {
    @GetMapping("/admitted")
    Mono<Map<String, String>> hello() {
      return Mono.just(Map.of("message", "hello"));
    }
  }

  /** The least that any limiter adds: a filter, and headers like Slidegate's. */
  static class Headers implements WebFilter {
    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
      HttpHeaders headers = exchange.getResponse().getHeaders();
      headers.set("RateLimit-Policy", "\"admitted\";q=1000000000;w=1");
      headers.set("RateLimit", "\"admitted\";r=999980000;t=1");
      return chain.filter(exchange);
    }
  }

  /** Takes "slidegate", "headers" or "none", and the port. */
  public static void main(String[] arguments) {
    boolean headers = arguments[0].equals("headers");
    Boot.start(
        arguments[0],
        WebApplicationType.REACTIVE,
        List.of(
            "server.address=127.0.0.1",
            "server.port=" + arguments[1],
            "spring.cloud.gateway.server.webflux.enabled=false",
            "spring.cloud.gateway.server.webflux.redis.enabled=false",
            "slidegate.policies.admitted.paths=/admitted",
            "slidegate.policies.admitted.key=ip",
            "slidegate.policies.admitted.limit=1000000000/1s"),
        headers ? new Class<?>[] {Handler.class, Headers.class} : new Class<?>[] {Handler.class});
  }
}
