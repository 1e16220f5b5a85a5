package dev.slidegate.benchmarks.http;

import dev.slidegate.benchmarks.harness.Boot;
import java.util.List;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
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

  /** Takes "slidegate" or "none", and the port. */
  public static void main(String[] arguments) {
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
        Handler.class);
  }
}
