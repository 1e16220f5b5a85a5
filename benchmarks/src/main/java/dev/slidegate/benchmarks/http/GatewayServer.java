package dev.slidegate.benchmarks.http;

import dev.slidegate.benchmarks.harness.Boot;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/**
 * A Gateway route that answers by itself, so that no backend hides the limiter's cost. Each request
 * is from one of 1,000 users, whose limit is kept in Redis and never reached.
 */
public final class GatewayServer {
  private static final String ROUTE = "spring.cloud.gateway.server.webflux.routes[0].";

  private GatewayServer() {}

  static class Users {
    @Bean
    @Order(-200)
    WebFilter signIn() {
      return (exchange, chain) -> {
        String name = "user-" + ThreadLocalRandom.current().nextInt(1000);
        return chain.filter(exchange.mutate().principal(Mono.just((Principal) () -> name)).build());
      };
    }
  }

  /** Takes "slidegate" or "RequestRateLimiter", Redis's port, and the port. */
  public static void main(String[] arguments) {
    List<String> properties =
        new ArrayList<>(
            List.of(
                "server.address=127.0.0.1",
                "server.port=" + arguments[2],
                "spring.application.name=gateway",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + arguments[1],
                ROUTE + "id=admitted",
                ROUTE + "uri=no://op",
                ROUTE + "predicates[0]=Path=/admitted",
                ROUTE + "filters[0]=SetStatus=200"));
    properties.addAll(
        arguments[0].equals("slidegate")
            ? List.of(
                "slidegate.store=redis",
                "slidegate.redis.timeout=10s",
                "slidegate.policies.admitted.paths=/admitted",
                "slidegate.policies.admitted.key=principal",
                "slidegate.policies.admitted.limit=1000000/1s",
                "slidegate.policies.admitted.on-store-failure=deny")
            : List.of(
                ROUTE + "filters[1].name=RequestRateLimiter",
                ROUTE + "filters[1].args[redis-rate-limiter.replenishRate]=1000000",
                ROUTE + "filters[1].args[redis-rate-limiter.burstCapacity]=1000000"));
    Boot.start(arguments[0], WebApplicationType.REACTIVE, properties, Users.class);
  }
}
