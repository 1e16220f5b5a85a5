package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.support.App;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.annotation.Order;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A filter ahead of Slidegate's cleans parameters, as many do against cross-site scripting. */
class EarlierWrapperTest {
  private static final String POLICY =
      """
      slidegate.policies.read.paths=/read
      slidegate.policies.read.limit=1/1m
      slidegate.policies.read.key=param:text
      slidegate.policies.unread.paths=/unread
      slidegate.policies.unread.limit=9/1m
      slidegate.policies.unread.key=ip
      """;

  @Order(-200)
  static class Escaping implements jakarta.servlet.Filter {
    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      chain.doFilter(new Escaped((HttpServletRequest) request), response);
    }
  }

  static class Escaped extends HttpServletRequestWrapper {
    Escaped(HttpServletRequest request) {
      super(request);
    }

    @Override
    public String getParameter(String name) {
      String[] values = getParameterValues(name);
      return values == null ? null : values[0];
    }

    @Override
    public String[] getParameterValues(String name) {
      String[] values = super.getParameterValues(name);
      return values == null
          ? null
          : Stream.of(values).map(value -> value.replace("<", "&lt;")).toArray(String[]::new);
    }
  }

  @RestController
  static class Api {
    @PostMapping({"/read", "/unread", "/uncovered"})
    String echo(@RequestParam String text, HttpServletRequest request) {
      return text + (request instanceof Escaped ? "" : " wrapped");
    }
  }

  private static String post(App app, String path) {
    return app.send(
            "POST", path, "text=%3Cscript>", "Content-Type", "application/x-www-form-urlencoded")
        .body();
  }

  @ParameterizedTest
  @EnumSource(names = {"TOMCAT", "JETTY"})
  void itHoldsForHandlersAndKeysAndOnlyAFormThatIsReadIsWrapped(App.Server server) {
    try (App app = new App(server, POLICY, Api.class, Escaping.class)) {
      assertThat(Stream.of("/uncovered", "/unread", "/read").map(path -> post(app, path)))
          .containsExactly("&lt;script>", "&lt;script>", "&lt;script> wrapped");
      assertThat(app.limiter("read").peek("&lt;script>").allowed()).isFalse();
    }
  }

  @Test
  void nothingIsWrappedWhileSlidegateIsOff() {
    try (App app = new App(POLICY + "slidegate.enabled=false", Api.class, Escaping.class)) {
      assertThat(post(app, "/read")).isEqualTo("&lt;script>");
    }
  }
}
