package dev.slidegate.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import com.nimbusds.jose.jwk.source.ImmutableSecret;
import dev.slidegate.ManualTimeSource;
import dev.slidegate.Permit;
import dev.slidegate.RateLimiter;
import dev.slidegate.Usage;
import dev.slidegate.WindowRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.oauth2.jose.jws.MacAlgorithm;
import org.springframework.security.oauth2.jwt.JwsHeader;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.security.web.SecurityFilterChain;

/** Runs the recipes that are no part of the bookshop, in an application of their own. */
@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = "spring.config.name=recipes")
@Import(ManualTimeSource.class)
class RecipesTest {
  private static final SecretKey KEY = new SecretKeySpec(new byte[32], "HmacSHA256");
  private static final String PROMPT = "What should I read after Emma and Persuasion?";

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @LocalServerPort int port;
  @Autowired WindowRegistry registry;
  @Autowired ManualTimeSource time;
  @Autowired Assistant assistant;
  @Autowired ExportController exports;
  @Autowired Translations translations;

  @SpringBootApplication(proxyBeanMethods = false)
  static class Application {
    @Bean
    SecurityFilterChain security(HttpSecurity http) {
      return http.oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults())).build();
    }

    @Bean
    JwtDecoder decoder() {
      return NimbusJwtDecoder.withSecretKey(KEY).build();
    }

    @Bean
    ModelServer modelServer() throws IOException {
      return new ModelServer();
    }

    @Bean
    ChatClient.Builder chat(ModelServer server) {
      OpenAiChatOptions options =
          OpenAiChatOptions.builder()
              .baseUrl(server.url())
              .apiKey("none")
              .model("stand-in")
              .maxRetries(0)
              .build();
      return ChatClient.builder(OpenAiChatModel.builder().options(options).build());
    }
  }

  @BeforeEach
  void forgetEarlierTests() {
    registry.resetAll();
  }

  private CompletableFuture<HttpResponse<String>> get(String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    return client.sendAsync(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private long passing(int calls, String path, String... headers) {
    return IntStream.range(0, calls)
        .map(call -> get(path, headers).join().statusCode())
        .peek(status -> assertThat(status).isIn(200, 404, 429))
        .filter(status -> status != 429)
        .count();
  }

  private static String[] token(String user, String plan) {
    JwtEncoderParameters token =
        JwtEncoderParameters.from(
            JwsHeader.with(MacAlgorithm.HS256).build(),
            JwtClaimsSet.builder().subject(user).claim("plan", plan).build());
    return new String[] {
      "Authorization",
      "Bearer " + new NimbusJwtEncoder(new ImmutableSecret<>(KEY)).encode(token).getTokenValue()
    };
  }

  private void awaitUsed(String policy, String key, Long... used) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(registry.limiter(policy).usage(key).rates())
                    .extracting(Usage.Rate::used)
                    .containsExactly(used));
  }

  @Test
  void claimsNameTheCallerAndThePlan() {
    assertThat(passing(5, "/v1/books", token("one", "free"))).isEqualTo(2);
    assertThat(passing(5, "/v1/books", token("two", "free"))).isEqualTo(2);
    assertThat(passing(5, "/v1/books", token("three", "pro"))).isEqualTo(5);
    assertThat(passing(5, "/v1/books")).isEqualTo(2);
  }

  @Test
  void aFourthExportIsRefusedUntilOneEnds() {
    String[] user = token("one", "free");
    List<CompletableFuture<HttpResponse<String>>> running =
        Stream.generate(() -> get("/export", user)).limit(3).toList();
    try {
      awaitUsed("exports", "one", 3L);
      HttpResponse<String> fourth = get("/export", user).join();

      assertThat(fourth.statusCode()).isEqualTo(429);
      assertThat(fourth.headers().firstValue("Retry-After")).hasValue("1");
    } finally {
      exports.finish();
    }

    assertThat(running).allMatch(export -> export.join().statusCode() == 200);
    awaitUsed("exports", "one", 0L);
    assertThat(passing(4, "/export", user)).isEqualTo(4);
  }

  @Test
  void staticFilesPassWhenThePagesAreFull() {
    registry.limiter("site").acquire("127.0.0.1", 300);

    assertThat(passing(1, "/about")).isZero();
    assertThat(passing(1, "/assets/css/site.css") + passing(1, "/favicon.ico")).isEqualTo(2);
  }

  @Test
  void aClientThatKeepsKnockingIsBanned() {
    assertThat(passing(22, "/sign-up")).isEqualTo(2);

    time.advance(Duration.ofMinutes(14));
    assertThat(passing(1, "/sign-up")).isZero();
    time.advance(Duration.ofMinutes(1));
    assertThat(passing(1, "/sign-up")).isEqualTo(1);
  }

  @Test
  void aPolicyFromAPropertiesFileHasItsPathsAndTiers() {
    assertThat(
            passing(1, "/quotes/a", "X-API-Key", "a") + passing(3, "/prices/a", "X-API-Key", "a"))
        .isEqualTo(2);
    assertThat(passing(5, "/quotes/a", "X-API-Key", "pro-a")).isEqualTo(5);
  }

  @Test
  void anOwnErrorBodyKeepsTheStatusAndTheHeaders() {
    assertThat(passing(2, "/sign-up")).isEqualTo(2);

    HttpResponse<String> refusal = get("/sign-up").join();

    assertThat(refusal.statusCode()).isEqualTo(429);
    assertThat(refusal.headers().firstValue("Retry-After")).hasValue("60");
    assertThat(refusal.body()).isEqualTo("{\"code\":\"rate_limited\",\"retryInMillis\":60000}");
  }

  @Test
  void theOpenApiDocumentHasTheRefusal() {
    Map<String, Object> responses =
        JsonPath.read(get("/v3/api-docs").join().body(), "$.paths['/export'].get.responses");

    assertThat(responses).containsKey("200");
    assertThat(JsonPath.<String>read(responses, "$.429.headers.Retry-After.schema.type"))
        .isEqualTo("integer");
  }

  @ParameterizedTest
  @CsvSource({"false, '', 16", "true, '', 16", "false, (no usage), 1013", "true, (no usage), 1013"})
  void springAiCostsWhatTheModelReportsOrElseTheEstimate(boolean stream, String suffix, long cost) {
    String prompt = PROMPT + suffix;

    String answer =
        (stream
                ? assistant.stream("acme", prompt).toStream()
                : Stream.of(assistant.ask("acme", prompt)))
            .flatMap(response -> response.getResults().stream())
            .map(result -> result.getOutput().getText())
            .collect(Collectors.joining());

    assertThat(answer).isEqualTo("You might enjoy Middlemarch.");
    awaitUsed("assistant", "acme", cost, cost, 0L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProvidersFailureCostsNothing(boolean stream) {
    String prompt = PROMPT + ModelServer.FAILS;

    assertThatThrownBy(
            stream
                ? assistant.stream("acme", prompt)::blockLast
                : () -> assistant.ask("acme", prompt))
        .hasStackTraceContaining("500");

    awaitUsed("assistant", "acme", 0L, 0L, 0L);
  }

  @Test
  void aNoisyNeighbourLeavesRoom() {
    assertThat(passing(100, "/reports/1", token("noisy", "free"))).isEqualTo(89);
    assertThat(passing(5, "/reports/1", token("quiet", "free"))).isEqualTo(5);
  }

  @Test
  void anInteractiveCallGoesAheadOfABatch() {
    List<CompletableFuture<String>> batch =
        Stream.generate(() -> translations.translate("acme", true, "page")).limit(500).toList();

    assertThat(translations.translate("acme", false, "word")).isCompletedWithValue("WORD");

    assertThat(batch).filteredOn(CompletableFuture::isDone).hasSize(89);
    batch.forEach(call -> call.cancel(false));
  }

  @Test
  void codeNamesItsShare() {
    RateLimiter backend = registry.limiter("backend");
    String tenant = "acme";

    try (Permit permit = backend.share(tenant, 10).reserve("global", 1)) {
      assertThat(permit.decision().remaining()).isEqualTo(99);
    }
  }

  @Test
  void loadIsShedWithA503() {
    List<Permit> queries =
        Stream.generate(() -> registry.limiter("database").reserve("global", 1))
            .limit(200)
            .toList();

    assertThat(get("/catalog/books").join().statusCode()).isEqualTo(503);

    queries.forEach(Permit::close);
    assertThat(passing(1, "/catalog/books")).isOne();
  }
}
