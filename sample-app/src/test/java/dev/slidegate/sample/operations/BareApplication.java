package dev.slidegate.sample.operations;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** The beans of a bare application with CSRF protection, on either web stack. */
final class BareApplication {
  private BareApplication() {}

  /** Counts the POSTs, and can leave every request unanswered as a frozen process would. */
  static final class Gate {
    final AtomicInteger posts = new AtomicInteger();
    final AtomicInteger held = new AtomicInteger();
    private volatile CompletableFuture<Void> open = CompletableFuture.completedFuture(null);

    void freeze() {
      held.set(0);
      open = new CompletableFuture<>();
    }

    void thaw() {
      open.complete(null);
    }

    private CompletableFuture<Void> pass(String method) {
      CompletableFuture<Void> passage = open.copy();
      posts.addAndGet(method.equals("POST") ? 1 : 0);
      held.addAndGet(passage.isDone() ? 0 : 1);
      return passage;
    }
  }

  @EnableAutoConfiguration
  static class OnTomcat {
    @Bean
    SecurityFilterChain security(HttpSecurity http) {
      return http.build();
    }

    @Bean
    Filter gateFilter(Gate gate) {
      return (request, response, chain) -> {
        gate.pass(((HttpServletRequest) request).getMethod()).join();
        chain.doFilter(request, response);
      };
    }
  }

  @EnableAutoConfiguration(
      excludeName =
          "org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration")
  static class OnNetty {
    @Bean
    NettyReactiveWebServerFactory netty() {
      return new NettyReactiveWebServerFactory();
    }

    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
      return http.build();
    }

    @Bean
    WebFilter gateFilter(Gate gate) {
      return (exchange, chain) ->
          Mono.fromFuture(gate.pass(exchange.getRequest().getMethod().name()))
              .then(Mono.defer(() -> chain.filter(exchange)));
    }
  }
}
