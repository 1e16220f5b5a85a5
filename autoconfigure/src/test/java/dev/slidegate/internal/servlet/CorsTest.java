package dev.slidegate.internal.servlet;

import static dev.slidegate.support.App.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.support.App;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.config.annotation.CorsRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Each first path segment has CORS set up in another way. */
class CorsTest {
  private static final String FRIEND = "https://app.example";

  @RestController
  static class Api implements WebMvcConfigurer {
    @PostMapping("/annotation/x")
    @CrossOrigin(FRIEND)
    void annotated() {}

    @PostMapping({"/config/x", "/security/x", "/filter/x"})
    void plain() {}

    @Override
    public void addCorsMappings(CorsRegistry registry) {
      registry.addMapping("/config/**").allowedOrigins(FRIEND);
    }

    @Bean
    static SecurityFilterChain security(HttpSecurity http) {
      return http.securityMatcher("/security/**")
          .cors(cors -> cors.configurationSource(friendly()))
          .csrf(csrf -> csrf.ignoringRequestMatchers("/**"))
          .build();
    }

    @Bean
    static FilterRegistrationBean<CorsFilter> last() {
      FilterRegistrationBean<CorsFilter> registration =
          new FilterRegistrationBean<>(new CorsFilter(friendly()));
      registration.addUrlPatterns("/filter/*");
      return registration;
    }

    static CorsConfigurationSource friendly() {
      CorsConfiguration configuration = new CorsConfiguration();
      configuration.addAllowedOrigin(FRIEND);
      configuration.addAllowedMethod("POST");
      return request -> configuration;
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          App.WITH_SECURITY
              + """

        slidegate.policies.api.paths=/**
        slidegate.policies.api.limit=2/1m
        slidegate.policies.api.key=path
        """,
          Api.class);

  @ParameterizedTest
  @ValueSource(strings = {"/annotation/x", "/config/x", "/security/x", "/filter/x"})
  void preflightsAreFreeAndAnAllowedPageCanReadTheRefusal(String path) {
    HttpResponse<String> answer = null;
    for (int expected : List.of(200, 200, 429)) {
      assertThat(
              app.send(
                      "OPTIONS",
                      path,
                      "",
                      "Origin",
                      FRIEND,
                      "Access-Control-Request-Method",
                      "POST")
                  .statusCode())
          .isEqualTo(200);
      answer = app.send("POST", path, "", "Origin", FRIEND);
      assertThat(answer.statusCode()).isEqualTo(expected);
      assertThat(header(answer, "Access-Control-Allow-Origin")).isEqualTo(FRIEND);
      assertThat(header(answer, "Access-Control-Expose-Headers"))
          .isEqualTo("Retry-After, RateLimit, RateLimit-Policy");
    }
    HttpResponse<String> foreign = app.send("POST", path, "", "Origin", "https://other.example");

    assertThat(foreign.statusCode()).isEqualTo(429);
    assertThat(foreign.body()).isEqualTo(answer.body());
    assertThat(header(foreign, "Access-Control-Allow-Origin")).isNull();
  }

  @Test
  void aPathWithoutCorsGetsNone() {
    app.statuses(2, "/other");

    HttpResponse<String> answer = app.get("/other", "Origin", FRIEND);

    assertThat(answer.statusCode()).isEqualTo(429);
    assertThat(header(answer, "Access-Control-Allow-Origin")).isNull();
  }
}
