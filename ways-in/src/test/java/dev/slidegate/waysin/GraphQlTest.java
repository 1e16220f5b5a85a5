package dev.slidegate.waysin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slidegate.RateLimited;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.graphql.client.ClientGraphQlResponse;
import org.springframework.graphql.client.HttpGraphQlClient;
import org.springframework.graphql.client.SubscriptionErrorException;
import org.springframework.graphql.client.WebSocketGraphQlClient;
import org.springframework.graphql.data.method.annotation.BatchMapping;
import org.springframework.graphql.data.method.annotation.QueryMapping;
import org.springframework.graphql.data.method.annotation.SchemaMapping;
import org.springframework.graphql.data.method.annotation.SubscriptionMapping;
import org.springframework.stereotype.Controller;
import org.springframework.web.reactive.socket.client.ReactorNettyWebSocketClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Timeout(120)
class GraphQlTest {
  record Shelf(int id) {}

  @Controller
  static class Others {
    @QueryMapping
    public String version() {
      return "1";
    }

    /** Its fields are fetched on a thread that knows nothing of the request. */
    @QueryMapping
    public Mono<Shelf> later() {
      return Mono.just(new Shelf(1)).delayElement(Duration.ofMillis(20));
    }

    @SchemaMapping
    @RateLimited("search")
    public String plain(Shelf shelf) {
      return "plain";
    }

    @SchemaMapping
    @RateLimited("search")
    public Mono<String> reactive(Shelf shelf) {
      return Mono.just("reactive");
    }

    @BatchMapping
    @RateLimited("search")
    public List<String> batched(List<Shelf> shelves) {
      return List.of("batched");
    }

    @SubscriptionMapping
    @RateLimited("search")
    public Flux<String> news() {
      return Flux.just("news");
    }
  }

  private static ClientGraphQlResponse ask(Application application, String apiKey, String query) {
    return HttpGraphQlClient.builder()
        .url("http://127.0.0.1:" + application.port() + "/graphql")
        .header("X-API-Key", apiKey)
        .build()
        .document(query)
        .execute()
        .block();
  }

  @ParameterizedTest
  @ValueSource(strings = {"servlet", "reactive"})
  void aRefusalIsTheErrorOfItsFieldAlone(String stack) {
    try (Application application =
        new Application(
            "graphql websocket",
            "spring.graphql.websocket.path=/graphql\nslidegate.policies.search.algorithm=sliding-log\nspring.main.web-application-type="
                + stack,
            SearchController.class,
            Others.class)) {
      for (String path : List.of("search", "later.plain", "later.reactive", "later.batched")) {
        String query =
            path.equals("search")
                ? "{ version search(text: \"Spring\") }"
                : "{ version later { " + path.substring(6) + " } }";
        assertThat(ask(application, path, query).getErrors()).as(path).isEmpty();
        assertThat(ask(application, path, query).getErrors()).as(path).isEmpty();

        ClientGraphQlResponse refused = ask(application, path, query);

        assertThat(refused.field("version").<String>getValue()).isEqualTo("1");
        assertThat(refused.getErrors())
            .singleElement()
            .satisfies(
                error -> {
                  assertThat(error.getPath()).isEqualTo(path);
                  assertThat(error.getMessage())
                      .isEqualTo("Too many requests. Please try again in 60 seconds.");
                  assertThat(error.getExtensions())
                      .containsEntry("code", "RATE_LIMITED")
                      .containsEntry("retryAfter", 60);
                });
        assertThat(application.limiter("search").peek(path).remaining()).as(path).isZero();
      }
      assertSubscriptionsCountByTheHandshake(application);
      assertThat(application.errors()).isEmpty();
    }
  }

  private static void assertSubscriptionsCountByTheHandshake(Application application) {
    WebSocketGraphQlClient client =
        WebSocketGraphQlClient.builder(
                "ws://127.0.0.1:" + application.port() + "/graphql",
                new ReactorNettyWebSocketClient())
            .header("X-API-Key", "socket")
            .build();
    Flux<String> news =
        client
            .document("subscription { news }")
            .retrieveSubscription("news")
            .toEntity(String.class);
    try {
      assertThat(List.of(news.blockLast(), news.blockLast())).containsOnly("news");
      assertThat(
              catchThrowableOfType(SubscriptionErrorException.class, news::blockLast)
                  .getErrors()
                  .get(0)
                  .getExtensions())
          .containsEntry("code", "RATE_LIMITED");
      assertThat(application.limiter("search").peek("socket").remaining()).isZero();
    } finally {
      client.stop().block();
    }
  }
}
