package dev.slidegate.waysin;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import dev.slidegate.RateLimited;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

class OpenApiTest {
  @RestController
  static class Shop {
    @GetMapping("/search")
    @RateLimited("search")
    String search() {
      return "";
    }

    @GetMapping("/cached")
    @RateLimited(value = "search", fallback = "free")
    String cached() {
      return "";
    }

    @GetMapping("/free")
    String free() {
      return "";
    }

    @GetMapping("/users/{id}")
    String user(@PathVariable long id) {
      return "";
    }

    @PostMapping("/users/{id}")
    @RateLimited(limit = "5/15m, 2 concurrent")
    void change(@PathVariable long id) {}

    @PostMapping("/users/{id}/avatar")
    void avatar(@PathVariable long id) {}
  }

  private static final String POLICIES =
      """
      spring.main.web-application-type=servlet
      slidegate.policies.writes.paths=/users/**
      slidegate.policies.writes.exclude-paths=/users/*/avatar
      slidegate.policies.writes.methods=POST
      slidegate.policies.writes.limit=10/1s, 1000/month
      slidegate.policies.writes.status=403
      slidegate.policies.trial.paths=/**
      slidegate.policies.trial.limit=1/1s
      slidegate.policies.trial.mode=shadow
      slidegate.policies.trial.key=ip
      slidegate.policies.writes.key=ip
      """;

  @Test
  void justTheCoveredOperationsShowTheirRefusals() {
    try (Application application = new Application("springdoc", POLICIES, Shop.class)) {
      DocumentContext api =
          JsonPath.parse(
              RestClient.create()
                  .get()
                  .uri("http://127.0.0.1:" + application.port() + "/v3/api-docs")
                  .retrieve()
                  .body(String.class));

      for (String operation :
          List.of(
              "['/free'].get",
              "['/cached'].get",
              "['/users/{id}'].get",
              "['/users/{id}/avatar'].post")) {
        assertThat(api.<Map<String, Object>>read("$.paths" + operation + ".responses"))
            .containsOnlyKeys("200");
      }
      String search = "$.paths['/search'].get.responses.429";
      assertThat(api.<String>read(search + ".description"))
          .isEqualTo("Rate limit `search`: 2 per minute.");
      assertThat(api.<Map<String, Object>>read(search + ".headers"))
          .containsOnlyKeys("Retry-After", "RateLimit", "RateLimit-Policy");
      assertThat(api.<String>read(search + ".headers.Retry-After.schema.type"))
          .isEqualTo("integer");
      assertThat(
              api.<Map<String, Object>>read(
                  search + ".content['application/problem+json'].schema.properties"))
          .containsOnlyKeys("type", "title", "status", "detail", "violated-policies");

      String change = "$.paths['/users/{id}'].post.responses";
      assertThat(api.<String>read(change + ".429.description"))
          .isEqualTo("Rate limit `Shop.change`: 5 per 15 minutes, 2 at a time.");
      assertThat(api.<String>read(change + ".403.description"))
          .isEqualTo("Rate limit `writes`: 10 per second, 1000 per calendar month.");
    }
  }
}
