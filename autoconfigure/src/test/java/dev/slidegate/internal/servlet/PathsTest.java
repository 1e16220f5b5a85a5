package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.filter.UrlHandlerFilter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

class PathsTest {
  private static final String POLICIES =
      """
      management.endpoints.web.exposure.include=*
      management.endpoint.health.probes.enabled=true
      management.endpoint.health.probes.add-additional-paths=true
      slidegate.policies.login.paths=/login,/admin/**
      slidegate.policies.login.exclude-paths=/admin/public/**
      slidegate.policies.login.methods=get
      slidegate.policies.login.limit=1/1m
      slidegate.policies.login.key=ip
      slidegate.policies.users.paths=/users/{id}
      slidegate.policies.users.limit=1/1m
      slidegate.policies.users.key=ip
      slidegate.policies.items.paths=/items/{id:[a-z ]{1,9}}
      slidegate.policies.items.limit=1/1m
      slidegate.policies.items.key=path:id
      slidegate.policies.files.paths=/files/**
      slidegate.policies.files.limit=1/1m
      slidegate.policies.files.key=path
      slidegate.policies.dispatch.paths=/dispatch/**
      slidegate.policies.dispatch.limit=2/1m
      slidegate.policies.dispatch.key=ip
      slidegate.policies.handler.limit=2/1m
      """;

  @Controller
  static class Api {
    final AtomicInteger guarded = new AtomicInteger();

    int guarded() {
      return guarded.get();
    }

    @RequestMapping({"/login", "/admin", "/admin/{*rest}"})
    @ResponseBody
    void login() {
      guarded.incrementAndGet();
    }

    @GetMapping({
      "/administrator",
      "/admin/public/page",
      "/users/{id}",
      "/items/{id}",
      "/files/**",
      "/dispatch/plain"
    })
    @ResponseBody
    void open() {}

    @GetMapping("/dispatch/callable")
    @ResponseBody
    Callable<String> callable() {
      return () -> "ok";
    }

    @GetMapping("/dispatch/deferred")
    @ResponseBody
    DeferredResult<String> deferred() {
      DeferredResult<String> result = new DeferredResult<>();
      result.setResult("ok");
      return result;
    }

    @GetMapping("/dispatch/events")
    SseEmitter events() {
      SseEmitter emitter = new SseEmitter();
      emitter.complete();
      return emitter;
    }

    @GetMapping({"/dispatch/forward", "/side-door"})
    String forward() {
      return "forward:/dispatch/plain";
    }

    @GetMapping("/first")
    @RateLimited("handler")
    String first() {
      return "forward:/second";
    }

    @GetMapping("/second")
    @RateLimited("handler")
    @ResponseBody
    void second() {}

    @GetMapping("/to-pair")
    String toPair() {
      return "forward:/pair";
    }

    @GetMapping("/pair")
    @RateLimited(value = "handler", key = "header:From")
    @RateLimited(value = "handler", key = "header:To")
    @ResponseBody
    void pair() {}

    @Bean
    static ServletRegistrationBean<HttpServlet> rpc() {
      return new ServletRegistrationBean<>(
          new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) {}
          },
          "/files/rpc/*");
    }

    @Bean
    static UrlHandlerFilter trailingSlashes() {
      return UrlHandlerFilter.trailingSlashHandler("/**").wrapRequest().build();
    }
  }

  @RegisterExtension static final App app = new App(POLICIES, Api.class);

  @Test
  void noSpellingReachesTheHandler() {
    assertNoSpellingPasses(app, List.of(""));
  }

  @Test
  void norUnderAContextPathAndAServletPath() {
    try (App nested =
        new App(
            POLICIES + "server.servlet.context-path=/c\nspring.mvc.servlet.path=/s", Api.class)) {
      assertNoSpellingPasses(
          nested,
          List.of("/c/s", "/%63/s", "/c;a/s", "//c/s", "/c//s", "/c/%73", "/c/s;a", "/c/x/../s"));
      assertThat(nested.statuses(2, "/c/s/admin/public/page")).containsOnly(200);
    }
  }

  private static void assertNoSpellingPasses(App app, List<String> prefixes) {
    assertThat(app.statuses(2, prefixes.get(0) + "/login")).containsExactly(200, 429);
    int reached = app.bean(Api.class).guarded();
    for (String prefix : prefixes) {
      for (String path :
          List.of(
              "/login/",
              "//login",
              "/./login",
              "/x/../login",
              "/%6Cogin",
              "/login;a=b",
              "/login;a=%zz",
              "/%61dmin;x/y",
              "/admin//x",
              "/admin/public/../x",
              "/admin/../actuator/health",
              "/admin/%25zz")) {
        assertThat(app.rawStatus(prefix + path))
            .as(prefix + path)
            .isIn(400, 404, 429, prefix.equals(prefixes.get(0)) ? 429 : 500);
      }
    }
    assertThat(app.send("HEAD", prefixes.get(0) + "/login", "").statusCode()).isEqualTo(429);
    assertThat(app.bean(Api.class).guarded()).isEqualTo(reached);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/files/rpc/x", "/files/rpc/livez", "/files/rpc/actuator/health"})
  void anotherServletIsLimitedByItsWholePath(String path) {
    assertThat(app.statuses(2, path)).containsExactly(200, 429);
  }

  @Test
  void patternsAreGlobsAndMethodsAndExclusionsNarrowThem() {
    assertThat(
            Stream.of("/admin", "/admin/x/y", "/administrator", "/admin/public/page")
                .map(app::status))
        .containsExactly(200, 429, 200, 200);
    assertThat(app.send("POST", "/admin", "").statusCode()).isEqualTo(200);
  }

  @Test
  void aPathVariableSplitsTheCountOnlyIfTheKeyNamesIt() {
    assertThat(Stream.of("/users/1", "/users/2").map(app::status)).containsExactly(200, 429);
    assertThat(Stream.of("/items/a%20b", "/items/b", "/items/%62").map(app::status))
        .containsExactly(200, 200, 429);
    app.limiter("items").reset("a b");
    assertThat(app.status("/items/a%20b")).isEqualTo(200);
  }

  @Test
  void aPathKeyIsTheDecodedPath() {
    assertThat(
            Stream.of("/files/a", "/files/b", "/files/%61;v=1", "/files/a?x=1", "/files//a")
                .map(app::status))
        .containsExactly(200, 200, 429, 429, 429);
    assertThat(app.limiter("files").peek("/files/b").allowed()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/dispatch/callable",
        "/dispatch/deferred",
        "/dispatch/events",
        "/dispatch/forward",
        "/side-door",
        "/first"
      })
  void aRequestIsCountedOnceWhateverItsDispatches(String path) {
    assertThat(app.statuses(3, path)).containsExactly(200, 200, 429);
  }

  @Test
  void probesAndTheActuatorAreSparedUnlessAPatternNamesIt() {
    try (App all =
        new App(
            POLICIES
                + """
        management.endpoints.web.base-path=/manage
        management.endpoint.health.group.live.include=ping
        management.endpoint.health.group.live.additional-path=server:/healthz
        slidegate.policies.all.paths=/**
        slidegate.policies.all.limit=2/1h
        slidegate.policies.all.key=ip
        slidegate.policies.ops.paths=/manage/beans,/manage/health/**
        slidegate.policies.ops.limit=1/1h
        slidegate.policies.ops.key=ip
        """,
            Api.class)) {
      for (String spared :
          List.of(
              "/manage/health",
              "/manage/health/liveness",
              "/livez",
              "/readyz",
              "/healthz",
              "/manage/metrics")) {
        assertThat(all.statuses(5, spared)).as(spared).containsOnly(200);
      }
      assertThat(all.statuses(2, "/manage/beans")).containsExactly(200, 429);
      assertThat(all.statuses(3, "/missing"))
          .as("an error dispatch is not counted")
          .containsExactly(404, 404, 429);
    }
  }

  @Test
  void aForwardedHandlerPaysEachOfItsAnnotations() {
    assertThat(
            Stream.of("a", "b", "c").map(from -> app.status("/to-pair", "From", from, "To", "z")))
        .containsExactly(200, 200, 429);
  }
}
