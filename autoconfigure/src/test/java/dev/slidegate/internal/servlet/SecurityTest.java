package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import jakarta.servlet.Filter;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.www.BasicAuthenticationFilter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class SecurityTest {

  @RestController
  static class Reports {
    @GetMapping("/report")
    @org.springframework.security.access.prepost.PreAuthorize("authentication.name == 'first'")
    @RateLimited(limit = "1/1m", fallback = "cached")
    String report() {
      return "fresh";
    }

    String cached() {
      return "cached";
    }
  }

  @org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity
  static class Security {
    @Bean
    SecurityFilterChain chain(
        HttpSecurity http, FilterRegistrationBean<RateLimitFilter> slidegateFilter) {
      Filter addedByHand = slidegateFilter.getFilter();
      return http.httpBasic(Customizer.withDefaults())
          .addFilterBefore(addedByHand, BasicAuthenticationFilter.class)
          .build();
    }

    @Bean
    UserDetailsService users() {
      return new InMemoryUserDetailsManager(
          Stream.of("first", "second")
              .map(name -> User.withUsername(name).password("{noop}right").build())
              .toList());
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          App.WITH_SECURITY
              + """

        spring.security.filter.order=5
        slidegate.http.trusted-proxies=127.0.0.1
        slidegate.policies.address.paths=/**
        slidegate.policies.address.limit=3/1m
        slidegate.policies.address.key=ip
        slidegate.policies.user.paths=/**
        slidegate.policies.user.limit=1/1m
        slidegate.policies.user.key=principal + path
        """,
          KeysTest.Api.class,
          Security.class,
          Reports.class);

  private static int as(String credentials) {
    return as(credentials, "/x");
  }

  private static int as(String credentials, String path) {
    return app.status(path, "Authorization", basic(credentials));
  }

  private static String basic(String credentials) {
    return "Basic "
        + Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8));
  }

  @Test
  void anAddressLimitCountsFailedLogins() {
    assertThat(Stream.generate(() -> as("first:wrong")).limit(4))
        .containsExactly(401, 401, 401, 429);
  }

  @Test
  void aUserLimitKnowsTheUser() {
    assertThat(Stream.of("first:right", "second:right", "first:right").map(SecurityTest::as))
        .containsExactly(200, 200, 429);
  }

  @Test
  void aFallbackNeverAnswersACallerWhomMethodSecurityDenies() {
    assertThat(as("first:right", "/report")).isEqualTo(200);
    assertThat(as("second:right", "/report")).isEqualTo(403);
  }

  @Test
  void anonymousCallersAreNotOneUser() {
    assertThat(
            Stream.of("192.0.2.1", "192.0.2.2", "192.0.2.1")
                .map(client -> app.status("/x", "X-Forwarded-For", client)))
        .containsExactly(200, 200, 429);
  }

  @Test
  void bothPassesShowInTheHeadersAndEachChargesOnce() {
    assertThat(App.header(app.get("/x"), "RateLimit"))
        .isEqualTo("\"address\";r=2;t=60, \"user\";r=0;t=60");
  }

  @Test
  void aPasswordIsNotGuessedUncountedOnASparedRequest() {
    try (App logins =
        new App(
            App.WITH_SECURITY
                + """

    slidegate.policies.login.paths=/**
    slidegate.policies.login.limit=3/1m
    slidegate.policies.login.key=ip
    slidegate.policies.login.count=#status == 401
    """,
            Security.class)) {
      String guess = basic("first:wrong");

      assertThat(logins.status("/actuator/health", "Authorization", guess)).isEqualTo(401);
      assertThat(logins.status("/actuator", "Authorization", guess)).isEqualTo(401);
      assertThat(
              logins
                  .send(
                      "OPTIONS",
                      "/x",
                      "",
                      "Authorization",
                      guess,
                      "Origin",
                      "https://a.example",
                      "Access-Control-Request-Method",
                      "GET")
                  .statusCode())
          .isEqualTo(401);

      assertThat(logins.status("/actuator/health", "Authorization", guess)).isEqualTo(429);
      assertThat(logins.status("/actuator/health")).isEqualTo(200);
    }
  }

  @Test
  void aProbeThatSignsInSpendsNothingThoughItFails() {
    try (App unwell =
        new App(
            App.WITH_SECURITY
                + """

    management.endpoint.health.status.http-mapping.up=503
    slidegate.policies.errors.paths=/**
    slidegate.policies.errors.limit=2/1m
    slidegate.policies.errors.key=ip
    slidegate.policies.errors.count=failures
    """,
            Security.class)) {
      assertThat(unwell.statuses(4, "/actuator/health", "Authorization", basic("first:right")))
          .containsExactly(503, 503, 503, 503);
    }
  }
}
