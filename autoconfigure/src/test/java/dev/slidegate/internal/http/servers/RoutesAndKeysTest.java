package dev.slidegate.internal.http.servers;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** Which policy a request falls under, and under which key. */
class RoutesAndKeysTest extends OnEachServer {
  private static final String XFF = "X-Forwarded-For";

  @RestController
  static class Api {
    @RequestMapping({"/login", "/open/**", "/ip", "/method", "/expression", "/user", "/header"})
    String any() {
      return "ok";
    }

    @GetMapping("/numbers/{number}")
    void number(@PathVariable long number) {}

    @GetMapping("/names/{id}")
    void name(@PathVariable String id) {}

    @GetMapping("/uuids/{id}")
    void uuid(@PathVariable UUID id) {}

    @GetMapping("/query/number")
    void queriedNumber(@RequestParam("id") Optional<Integer> wanted) {}

    @GetMapping("/query/name")
    void queriedName(@RequestParam String id) {}

    @GetMapping("/plain/{id}")
    @RateLimited(limit = "1/1m", key = "path:id + ip")
    String plain(@PathVariable int id) {
      return "ok";
    }

    @GetMapping("/mono/{id}")
    @RateLimited(limit = "1/1m", key = "path:id + ip")
    Mono<String> mono(@PathVariable int id) {
      return Mono.just("ok");
    }

    @PostMapping("/body")
    @RateLimited(limit = "1/1m", key = "#body + #ip + #principal?.name")
    String body(@RequestBody String body) {
      return body;
    }

    @GetMapping("/hidden")
    @RateLimited(limit = "1/1m", key = "#ip")
    Mono<String> hidden(@RequestParam String ip) {
      return Mono.just(ip);
    }
  }

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class ServletSignIn {
    @Bean
    @Order(0)
    Filter answer() {
      return (request, response, chain) -> {
        if (!((HttpServletRequest) request).getRequestURI().equals("/answered")) {
          chain.doFilter(request, response);
        }
      };
    }

    @Bean
    Filter signIn() {
      return (request, response, chain) ->
          chain.doFilter(
              new HttpServletRequestWrapper((HttpServletRequest) request) {
                @Override
                public Principal getUserPrincipal() {
                  String user = getHeader("X-User");
                  return user == null ? null : () -> user;
                }
              },
              response);
    }
  }

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class ReactiveSignIn {
    @Bean
    @Order(0)
    WebFilter answer() {
      return (exchange, chain) ->
          exchange.getRequest().getPath().value().equals("/answered")
              ? Mono.empty()
              : chain.filter(exchange);
    }

    @Bean
    WebFilter signIn() {
      return (exchange, chain) -> {
        String user = exchange.getRequest().getHeaders().getFirst("X-User");
        return chain.filter(
            user == null
                ? exchange
                : exchange.mutate().principal(Mono.just((Principal) () -> user)).build());
      };
    }
  }

  @Override
  App start(App.Server server) {
    return new App(
        server,
        """
        server.request.header.forwarded.strategy=framework
        slidegate.http.trusted-proxies=127.0.0.1, 10.0.0.0/8
        slidegate.http.exempt-ips=198.51.100.0/24
        """
            + policies(
                """
                login: paths=/login,/open/** | exclude-paths=/open/free | methods=GET | limit=1/1m | key=ip
                all: paths=/** | limit=50/1m | key=global
                ip: paths=/ip | limit=1/1m | key=ip
                method: paths=/method | limit=1/1m | key=method
                header: paths=/header | limit=1/1m | key=header:X-Key
                expression: paths=/expression | limit=1/1m | key=#ip + ' ' + #request.method
                ids: paths=/numbers/{id},/names/{id},/uuids/{id} | limit=1/1m | key=path:id
                queries: paths=/query/* | limit=1/1m | key=param:id
                user: paths=/user,/answered | limit=1/1m | key=principal
                """),
        Api.class,
        ServletSignIn.class,
        ReactiveSignIn.class);
  }

  @Test
  void noSpellingOfAPathGetsPastItsPolicy() {
    assertThat(app.statuses(2, "/login")).containsExactly(200, 429);
    assertThat(
            Stream.of("/%6Cogin", "/login;a=b", "/login/", "/./login", "/x/../login", "/%6Fpen;x/y")
                .map(app::rawStatus))
        .containsOnly(429);
    assertThat(app.rawStatus("//login")).isIn(400, 404, 429);
    assertThat(app.send("HEAD", "/login", "").statusCode()).isEqualTo(429);
  }

  @Test
  void methodsExclusionsAndProbesAreLeftAlone() {
    assertThat(statusesOf("/open/a", "/open/b", "/open/free")).containsExactly(200, 429, 200);
    assertThat(app.send("POST", "/login", "").statusCode()).isEqualTo(200);
    assertThat(header(app.get("/actuator/health"), "RateLimit")).isNull();
    assertThat(app.limiter("all").peek("global").remaining()).isEqualTo(47);
  }

  @Test
  void onlyTheRightEndOfAForwardingHeaderDecides() {
    assertThat(app.status("/ip", XFF, "192.0.2.1, 203.0.113.7, 10.1.1.1")).isEqualTo(200);
    assertThat(app.status("/ip", XFF, "192.0.2.2", XFF, "203.0.113.7")).isEqualTo(429);
    assertThat(app.status("/ip", XFF, "2001:db8:0:1::1")).isEqualTo(200);
    assertThat(app.status("/ip", XFF, "[2001:db8:0:1::2]:443")).isEqualTo(429);
    assertThat(app.statuses(2, "/ip", XFF, "198.51.100.7")).containsOnly(200);
    assertThat(app.statuses(2, "/ip")).containsExactly(200, 429);
  }

  @Test
  void theMethodAHeaderAndTheAddressAreKeys() {
    assertThat(
            Stream.of("GET", "POST", "GET")
                .map(method -> app.send(method, "/method", "").statusCode()))
        .containsExactly(200, 200, 429);
    assertThat(Stream.of("a", "b", "a").map(key -> app.status("/header", "X-Key", key)))
        .containsExactly(200, 200, 429);
    app.get("/expression", XFF, "203.0.113.7");
    assertThat(app.limiter("expression").peek("203.0.113.7 GET").allowed()).isFalse();
    assertThat(statusesOf("/hidden?ip=a", "/hidden?ip=b", "/hidden?ip=a"))
        .containsExactly(200, 200, 429);
  }

  @Test
  void allSpellingsOfANumberOrAUuidAreOneKey() {
    assertThat(
            statusesOf(
                "/numbers/07",
                "/numbers/7",
                "/numbers/+7",
                "/numbers/0x7",
                "/numbers/%237",
                "/numbers/%D9%A7",
                "/numbers/%207",
                "/numbers/8"))
        .containsExactly(200, 429, 429, 429, 429, 429, 429, 200);
    assertThat(statusesOf("/uuids/0000000a-000b-000c-000d-00000000000e", "/uuids/A-B-C-D-E"))
        .containsExactly(200, 429);
    assertThat(statusesOf("/query/number?id=007", "/query/number?id=7")).containsExactly(200, 429);
    assertThat(app.limiter("queries").peek("7").allowed()).isFalse();
  }

  @Test
  void anyOtherValueKeepsItsText() {
    assertThat(
            statusesOf(
                "/names/7", "/names/07", "/query/name?id=7", "/query/name?id=07", "/numbers/ff"))
        .containsExactly(200, 200, 200, 200, 400);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/plain/", "/mono/"})
  void anAnnotatedHandlerKnowsItsRequest(String path) {
    assertThat(statusesOf(path + "7", path + "07", path + "8")).containsExactly(200, 429, 200);
    assertThat(app.status(path + "7", XFF, "203.0.113.7")).isEqualTo(200);
  }

  @Test
  void alsoAfterItsBodyWasRead() {
    assertThat(
            Stream.of("first", "second", "first")
                .map(user -> app.send("POST", "/body", "text", "X-User", user).statusCode()))
        .containsExactly(200, 200, 429);
    assertThat(app.send("POST", "/body", "other", "X-User", "first").body()).isEqualTo("other");
  }

  @Test
  void aUserWhomTheApplicationsOwnFilterSignsInIsCountedAsSuch() {
    assertThat(
            Stream.of("first", "second", "first").map(user -> app.status("/user", "X-User", user)))
        .containsExactly(200, 200, 429);
    assertThat(app.statuses(2, "/user")).containsExactly(200, 429);
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aFilterThatAnswersAheadOfAPolicyIsWarnedOf(CapturedOutput log) {
    app.get("/user");
    app.statuses(2, "/answered");
    await()
        .untilAsserted(
            () ->
                assertThat(log.getAll())
                    .containsOnlyOnce("did not see")
                    .contains("Policy user did not see a request for /answered"));
  }
}
