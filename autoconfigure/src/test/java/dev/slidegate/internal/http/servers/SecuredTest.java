package dev.slidegate.internal.http.servers;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** Both passes around Spring Security. */
class SecuredTest extends OnEachServer {
  private static final String FRIEND = "https://app.example";
  private static final List<UserDetails> USERS =
      Stream.of("first", "second")
          .map(name -> User.withUsername(name).password("{noop}right").build())
          .toList();

  @RestController
  static class Api {
    private final AtomicInteger arrived = new AtomicInteger();
    private volatile CompletableFuture<String> gate = new CompletableFuture<>();

    int arrived() {
      return arrived.get();
    }

    CompletableFuture<String> closeGate() {
      arrived.set(0);
      gate = new CompletableFuture<>();
      return gate;
    }

    @GetMapping({"/address", "/user", "/claim", "/both"})
    String any() {
      return "ok";
    }

    @GetMapping("/basic/filtered")
    Mono<String> held() {
      return Mono.fromFuture(gate, true).doOnSubscribe(unused -> arrived.incrementAndGet());
    }

    @GetMapping("/basic/annotated")
    @RateLimited("annotated")
    Mono<String> annotated() {
      return held();
    }

    @GetMapping("/paced")
    @RateLimited("paced")
    Mono<String> paced() {
      return ReactiveSecurityContextHolder.getContext()
          .map(context -> context.getAuthentication().getName())
          .defaultIfEmpty("ok");
    }
  }

  /** A token is its organisation's name, a dot, and its subject's. */
  static Jwt decode(String token) {
    return Jwt.withTokenValue(token)
        .header("alg", "none")
        .subject(token)
        .claim("org", token.substring(0, token.indexOf('.')))
        .build();
  }

  static CorsConfiguration friendly() {
    CorsConfiguration configuration = new CorsConfiguration();
    configuration.addAllowedOrigin(FRIEND);
    configuration.addAllowedMethod("GET");
    configuration.addExposedHeader("X-Total");
    return configuration;
  }

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class ServletSecurity {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) {
      return http.httpBasic(Customizer.withDefaults())
          .cors(cors -> cors.configurationSource(request -> friendly()))
          .oauth2ResourceServer(server -> server.jwt(jwt -> jwt.decoder(SecuredTest::decode)))
          .build();
    }

    @Bean
    UserDetailsService users() {
      return new InMemoryUserDetailsManager(USERS);
    }

    @Bean
    Filter signIn() {
      return (request, response, chain) -> {
        String user = ((HttpServletRequest) request).getHeader("X-User");
        if (user != null) {
          SecurityContextHolder.getContext()
              .setAuthentication(new TestingAuthenticationToken(user, "", "USER"));
        }
        chain.doFilter(request, response);
      };
    }
  }

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class ReactiveSecurity {
    @Bean
    SecurityWebFilterChain chain(ServerHttpSecurity http) {
      return http.httpBasic(Customizer.withDefaults())
          .anonymous(Customizer.withDefaults())
          .cors(cors -> cors.configurationSource(exchange -> friendly()))
          .oauth2ResourceServer(
              server -> server.jwt(jwt -> jwt.jwtDecoder(token -> Mono.just(decode(token)))))
          .build();
    }

    @Bean
    MapReactiveUserDetailsService users() {
      return new MapReactiveUserDetailsService(USERS);
    }

    @Bean
    WebFilter signIn() {
      return (exchange, chain) -> {
        String user = exchange.getRequest().getHeaders().getFirst("X-User");
        return user == null
            ? chain.filter(exchange)
            : chain
                .filter(exchange)
                .contextWrite(
                    ReactiveSecurityContextHolder.withAuthentication(
                        new TestingAuthenticationToken(user, "", "USER")));
      };
    }
  }

  @Override
  App start(App.Server server) {
    return new App(
        server,
        App.WITH_SECURITY
            + """
            slidegate.http.trusted-proxies=127.0.0.1
            management.endpoints.web.exposure.include=slidegate
            management.endpoint.slidegate.access=unrestricted
            """
            + policies(
                """
                address: paths=/address,/both | limit=3/1m | key=ip
                user: paths=/user,/both | limit=1/1m | key=principal
                claim: paths=/claim | limit=1/1m | key=claim:org
                filtered: paths=/basic/filtered | limit=5/15m | key=ip | count=#status == 401
                annotated: limit=5/15m | key=ip | count=#status == 401
                paced: limit=1/1s | key=principal | max-wait=5s
                """),
        Api.class,
        ServletSecurity.class,
        ReactiveSecurity.class);
  }

  private static String[] as(String credentials) {
    return new String[] {
      "Authorization",
      "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8))
    };
  }

  @Test
  void anAddressLimitCountsFailedLoginsAndItsRefusalHasSecuritysHeaders() {
    assertThat(app.statuses(3, "/address", as("first:wrong"))).containsOnly(401);
    HttpResponse<String> refused = app.get("/address", as("first:right"));
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(
            Stream.of("X-Content-Type-Options", "X-Frame-Options", "Cache-Control")
                .map(name -> header(refused, name)))
        .containsExactly("nosniff", "DENY", "no-store");
  }

  @Test
  void aUserLimitKnowsTheUserAndAnonymousCallersAreNotOne() {
    assertThat(
            Stream.of("first:right", "second:right", "first:right")
                .map(user -> app.status("/user", as(user))))
        .containsExactly(200, 200, 429);
    assertThat(
            Stream.of("192.0.2.1", "192.0.2.2", "192.0.2.1")
                .map(client -> app.status("/user", "X-Forwarded-For", client)))
        .containsExactly(200, 200, 429);
    assertThat(header(app.get("/user", as("first:right")), "X-Content-Type-Options"))
        .isEqualTo("nosniff");
  }

  @Test
  void soDoesItIfALaterFilterFillsTheSecurityContext() {
    assertThat(Stream.of("a", "b", "a").map(user -> app.status("/user", "X-User", user)))
        .containsExactly(200, 200, 429);
  }

  @Test
  void aClaimOfTheTokenIsAKey() {
    assertThat(
            Stream.of("acme.a", "other.a", "acme.b")
                .map(token -> app.status("/claim", "Authorization", "Bearer " + token)))
        .containsExactly(200, 200, 429);
  }

  @Test
  void bothPassesShowInTheHeadersAndEachChargesOnce() {
    assertThat(header(app.get("/both", as("first:right")), "RateLimit"))
        .isEqualTo("\"address\";r=2;t=60, \"user\";r=0;t=60");
  }

  @Test
  void securitysCorsExposesItsHeadersBesideSlidegates() {
    for (int status : List.of(200, 200, 200, 429)) {
      HttpResponse<String> answer = app.get("/address", "Origin", FRIEND);
      assertThat(answer.statusCode()).isEqualTo(status);
      assertThat(header(answer, "Access-Control-Allow-Origin")).isEqualTo(FRIEND);
      assertThat(header(answer, "Access-Control-Expose-Headers").split(", "))
          .containsExactlyInAnyOrder("X-Total", "Retry-After", "RateLimit", "RateLimit-Policy");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"filtered", "annotated"})
  void eightValidRequestsAtOnceAllPassUnderALimitOfFiveFailures(String policy) {
    CompletableFuture<String> gate = app.bean(Api.class).closeGate();
    List<CompletableFuture<HttpResponse<String>>> answers =
        Stream.generate(() -> app.sendAsync("GET", "/basic/" + policy, "", as("first:right")))
            .limit(8)
            .toList();
    await()
        .until(() -> app.bean(Api.class).arrived() == 5 && app.meter("queue.waiting", policy) == 3);
    gate.complete("ok");
    assertThat(answers).extracting(answer -> answer.join().statusCode()).containsOnly(200);
  }

  @Test
  void fiveWrongPasswordsStillLockTheAddressOut() {
    assertThat(app.statuses(5, "/basic/filtered", as("first:wrong"))).containsOnly(401);
    assertThat(header(app.get("/basic/filtered", as("first:wrong")), "Retry-After"))
        .isEqualTo("900");
  }

  @Test
  void theSecurityContextReachesAHandlerAfterItsWait() {
    app.get("/paced", as("first:right"));
    CompletableFuture<HttpResponse<String>> waiting =
        app.sendAsync("GET", "/paced", "", as("first:right"));
    await().until(() -> app.meter("queue.waiting", "paced") == 1);
    app.time.advance(Duration.ofSeconds(1));
    assertThat(waiting.join().body()).isEqualTo(isReactive() ? "first" : "ok");
  }

  @Test
  void aWriteToTheEndpointNeedsTheCsrfTokenThatItOffersTheDashboard() {
    app.statuses(3, "/address");
    HttpResponse<String> offer = app.get("/actuator/slidegate", "Slidegate-Csrf", "fetch");
    String[] token = header(offer, "Slidegate-Csrf").split(" ", 2);
    String session = header(offer, "Set-Cookie").split(";", 2)[0];

    assertThat(
            app.send("DELETE", "/actuator/slidegate/address?key=127.0.0.1", "", "Cookie", session)
                .statusCode())
        .isIn(401, 403);
    assertThat(app.status("/address")).isEqualTo(429);
    assertThat(
            app.send(
                    "DELETE",
                    "/actuator/slidegate/address?key=127.0.0.1",
                    "",
                    "Cookie",
                    session,
                    token[0],
                    token[1])
                .statusCode())
        .isEqualTo(200);
    assertThat(app.status("/address")).isEqualTo(200);
  }
}
